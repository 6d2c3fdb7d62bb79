/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-grant-private.h"

/* How long a token that was revoked can still be taken for good. */
#define TRUST_SECONDS 30
/* How far the issuer's clock may be ahead. */
#define SKEW_SECONDS 30

McpHttpGrant *
mcp_http_grant_new_unlimited (const char *caller)
{
  McpHttpGrant *self = g_rc_box_new0 (McpHttpGrant);

  self->caller = g_strdup (caller);
  self->expiry = G_MAXDOUBLE;
  return self;
}

/* Servers differ on whether they keep the slash at the end of a URL. */
static gboolean
is_same_url (const char *a, const char *b)
{
  gsize length = strlen (b) - g_str_has_suffix (b, "/");

  return a != NULL && strlen (a) - g_str_has_suffix (a, "/") == length &&
         strncmp (a, b, length) == 0;
}

static gboolean
has_audience (const McpJson *audience, const char *resource)
{
  if (!mcp_json_is (audience, MCP_JSON_ARRAY))
    return is_same_url (mcp_json_as_string (audience), resource);

  MCP_JSON_FOREACH (item, audience)
    if (is_same_url (mcp_json_as_string (item), resource))
      return TRUE;
  return FALSE;
}

/* FALSE if the claim is there but is no time. */
static gboolean
read_time (const McpJson *claims, const char *name, double *time)
{
  const McpJson *claim = mcp_json_get (claims, name);

  return claim == NULL || mcp_json_as_double (claim, time);
}

static char *
name_caller (const McpJson *claims)
{
  const char *subject = mcp_json_get_string (claims, "sub");
  const char *client = mcp_json_get_string (claims, "client_id");

  if (subject != NULL && *subject != '\0')
    return g_strconcat ("sub:", subject, NULL);
  return client != NULL && *client != '\0' ? g_strconcat ("client:", client, NULL) : NULL;
}

McpHttpGrant *
mcp_http_grant_new_from_claims (const McpJson *claims,
                                const char *resource,
                                const char *issuer,
                                const char **problem)
{
  double now = (double) g_get_real_time () / G_USEC_PER_SEC;
  double expiry = G_MAXDOUBLE, start = 0;
  g_autofree char *caller = name_caller (claims);
  McpHttpGrant *self = NULL;

  if (!has_audience (mcp_json_get (claims, "aud"), resource))
    *problem = "The token was not issued for this server";
  else if (mcp_json_get (claims, "iss") != NULL &&
           !is_same_url (mcp_json_get_string (claims, "iss"), issuer))
    *problem = "The token has another issuer";
  else if (!read_time (claims, "exp", &expiry) || expiry <= now)
    *problem = "The token has expired";
  else if (!read_time (claims, "nbf", &start) || start > now + SKEW_SECONDS)
    *problem = "The token is not valid yet";
  else if (caller == NULL)
    *problem = "The token names neither a subject nor a client";
  else
    {
      self = mcp_http_grant_new_unlimited (caller);
      self->scopes = g_strdup (mcp_json_get_string (claims, "scope") ?: "");
      self->expiry = expiry;
      self->valid_until = (gint64) (MIN (expiry, now + TRUST_SECONDS) * G_USEC_PER_SEC);
    }

  return self;
}

McpHttpGrant *
mcp_http_grant_ref (McpHttpGrant *self)
{
  return g_rc_box_acquire (self);
}

static void
grant_finalize (gpointer data)
{
  McpHttpGrant *self = data;

  g_free (self->caller);
  g_free (self->scopes);
}

void
mcp_http_grant_unref (McpHttpGrant *self)
{
  g_rc_box_release_full (self, grant_finalize);
}

const char *
mcp_http_grant_get_caller (McpHttpGrant *self)
{
  return self != NULL ? self->caller : NULL;
}

double
mcp_http_grant_get_time_left (McpHttpGrant *self)
{
  return self != NULL ? self->expiry - (double) g_get_real_time () / G_USEC_PER_SEC : G_MAXDOUBLE;
}

const char *
mcp_http_grant_get_scopes (McpHttpGrant *self)
{
  return self != NULL ? self->scopes : NULL;
}
