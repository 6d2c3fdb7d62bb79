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

/* @name is a claim, or a path such as realm_access.roles. */
static const McpJson *
find_claim (const McpJson *claims, const char *name)
{
  g_auto (GStrv) path = g_strsplit (name, ".", -1);

  if (mcp_json_get (claims, name) != NULL)
    return mcp_json_get (claims, name);

  for (char **key = path; *key != NULL; key++)
    claims = mcp_json_get (claims, *key);
  return claims;
}

/* A group called "not admin" must not pass for two scopes. */
static void
add_name (GString *scopes, const McpJson *name)
{
  const char *text = mcp_json_as_string (name);

  if (text != NULL && strchr (text, ' ') == NULL)
    g_string_append_printf (scopes, " %s", text);
}

static void
add_names (GString *scopes, const McpJson *names)
{
  if (!mcp_json_is (names, MCP_JSON_ARRAY))
    {
      add_name (scopes, names);
      return;
    }

  MCP_JSON_FOREACH (name, names)
    add_name (scopes, name);
}

/* Microsoft and Okta say "scp" for "scope", as a string and as an array. */
static char *
collect_scopes (const McpJson *claims, const char *scope_claim)
{
  const McpJson *granted = mcp_json_get (claims, "scope") ?: mcp_json_get (claims, "scp");
  GString *scopes = g_string_new (mcp_json_as_string (granted));

  if (mcp_json_is (granted, MCP_JSON_ARRAY))
    add_names (scopes, granted);
  if (scope_claim != NULL)
    add_names (scopes, find_claim (claims, scope_claim));

  return g_strstrip (g_string_free (scopes, FALSE));
}

McpHttpGrant *
mcp_http_grant_new_from_claims (const McpJson *claims,
                                const McpHttpTokenRules *rules,
                                const char **problem)
{
  double now = (double) g_get_real_time () / G_USEC_PER_SEC;
  double expiry = G_MAXDOUBLE, start = 0;
  g_autofree char *caller = name_caller (claims);
  McpHttpGrant *self = NULL;

  if (!has_audience (mcp_json_get (claims, "aud"),
                     rules->audience ?: mcp_http_token_rules_get_resource (rules)))
    *problem = "The token was not issued for this server";
  else if (mcp_json_get (claims, "iss") != NULL &&
           !is_same_url (mcp_json_get_string (claims, "iss"), rules->issuer))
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
      self->scopes = collect_scopes (claims, rules->scope_claim);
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
