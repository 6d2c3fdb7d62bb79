/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

#include <libsoup/soup.h>

G_BEGIN_DECLS

/* An authorization server and, on the same loopback port, the MCP server that it protects. The
 * user always consents, and each refresh token works once. The tool "write" needs that scope. */
typedef struct
{
  char *origin;
  char *url; /* of the MCP server */

  /* For a test to change. */
  const char *issuer_path;
  const char *metadata_extra; /* members that replace those of the issuer's metadata */
  const char *token_redirect;
  guint refusal_status; /* of the token endpoint */
  gboolean token_outage;
  gboolean user_declines;
  gboolean serves_strangers; /* with the text "stranger" */

  guint registrations;
  guint authorizations;
  guint refreshes;
  guint refused_streams;
  guint streams; /* each of which ends at once */
  guint tokens;  /* given so far; the current ones are access-N and refresh-N */
  gboolean access_expired;
  gboolean refresh_expired;
  char *scope;

  /*< private >*/
  GSocketService *service;
  SoupServer *server;
  char *challenge;
} Provider;

Provider *provider_new (void);
void provider_free (Provider *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Provider, provider_free)

G_END_DECLS
