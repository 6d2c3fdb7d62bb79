/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* What a token has to say, and how it is read. Each may be NULL. */
typedef struct
{
  char *issuer;
  char *resource;
  char *url;      /* where the server listens, which stands in for the resource */
  char *audience; /* in place of the resource */
  char *scopes;
  char *scope_claim;
} McpHttpTokenRules;

static inline const char *
mcp_http_token_rules_get_resource (const McpHttpTokenRules *self)
{
  return self->resource ?: self->url;
}

/* What a request's credentials allow. Immutable and reference counted. */
typedef struct
{
  char *caller;
  char *scopes;       /* separated by spaces; NULL allows everything */
  gint64 valid_until; /* in real time; after that the token has to be verified again */
  double expiry;      /* of the token, in seconds of real time */
} McpHttpGrant;

McpHttpGrant *mcp_http_grant_new_unlimited (const char *caller);
/* NULL, with a @problem that the client may be told, unless the claims hold for this server now. */
McpHttpGrant *mcp_http_grant_new_from_claims (const McpJson *claims,
                                              const McpHttpTokenRules *rules,
                                              const char **problem);
McpHttpGrant *mcp_http_grant_ref (McpHttpGrant *self);
void mcp_http_grant_unref (McpHttpGrant *self);

/* @self may be NULL, where nobody is authenticated. */
const char *mcp_http_grant_get_caller (McpHttpGrant *self);
/* The seconds until the token expires. @self may be NULL. */
double mcp_http_grant_get_time_left (McpHttpGrant *self);
/* NULL if everything is allowed. @self may be NULL. */
const char *mcp_http_grant_get_scopes (McpHttpGrant *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpHttpGrant, mcp_http_grant_unref)

G_END_DECLS
