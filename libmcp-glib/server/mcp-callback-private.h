/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request.h"

G_BEGIN_DECLS

typedef struct
{
  McpHandler handler;
  gpointer user_data;
  GDestroyNotify destroy;
} McpCallback;

static inline void
mcp_callback_clear (McpCallback *self)
{
  McpCallback old = *self;

  *self = (McpCallback){ NULL };
  if (old.destroy != NULL)
    old.destroy (old.user_data);
}

G_END_DECLS
