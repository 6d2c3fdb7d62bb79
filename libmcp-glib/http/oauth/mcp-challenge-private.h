/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "mcp-version.h"

G_BEGIN_DECLS

/* What a 401 or 403 asks for. Each member may be NULL. */
typedef struct
{
  char *error;
  char *scope;
  char *resource_metadata;
} McpChallenge;

void mcp_challenge_read (McpChallenge *self, SoupMessageHeaders *response_headers);
void mcp_challenge_clear (McpChallenge *self);

static inline gboolean
mcp_challenge_is_step_up (const McpChallenge *self)
{
  return g_strcmp0 (self->error, "insufficient_scope") == 0;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpChallenge, mcp_challenge_clear)

G_END_DECLS
