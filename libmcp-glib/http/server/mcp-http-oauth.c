/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http/common/mcp-http-message-private.h"
#include "http/server/mcp-http-oauth-private.h"
#include "http/server/mcp-token-check-private.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-error.h"
#include "server/mcp-server-private.h"
#include "json/mcp-json-writer-private.h"

#define CHECK_SECONDS 10
#define MAX_CACHED_GRANTS 4096

struct _McpHttpOAuth
{
  McpServer *server;
  const McpHttpTokenRules *rules;
  McpTokenVerifier verifier;
  gpointer verifier_data;
  GDestroyNotify verifier_destroy;
  GHashTable *grants; /* the digest of a token → McpHttpGrant */
};

/* A request that waits for the verifier. */
typedef struct
{
  McpHttpOAuth *oauth;
  McpHttpConnection *connection;
  McpTokenCheck *check;
  char *digest;
  McpHttpAdmittedFunc admitted;
  gpointer user_data;
  McpTimer deadline;
} Wait;

/* RFC 9728 puts the well-known part between the host and the path. */
static char *
get_metadata_url (McpHttpOAuth *self)
{
  g_autofree char *scheme = NULL;
  g_autofree char *host = NULL;
  g_autofree char *path = NULL;
  g_autofree char *full_path = NULL;
  int port;

  g_uri_split (mcp_http_token_rules_get_resource (self->rules), G_URI_FLAGS_ENCODED, &scheme, NULL,
               &host, &port, &path, NULL, NULL, NULL);
  full_path = g_strconcat (MCP_HTTP_METADATA_PATH, g_strcmp0 (path, "/") != 0 ? path : NULL, NULL);
  return g_uri_join (G_URI_FLAGS_ENCODED, scheme, NULL, host, port, full_path, NULL, NULL);
}

void
mcp_http_oauth_respond_metadata (McpHttpOAuth *self, McpHttpConnection *connection)
{
  g_autoptr (GString) json = g_string_new (NULL);
  g_auto (GStrv) scopes = g_strsplit (self->rules->scopes ?: "", " ", -1);

  mcp_json_begin_object (json, NULL);
  mcp_json_add_string (json, "resource", mcp_http_token_rules_get_resource (self->rules));
  mcp_json_begin_array (json, "authorization_servers");
  mcp_json_add_string (json, NULL, self->rules->issuer);
  mcp_json_end_array (json);
  if (*scopes != NULL)
    {
      mcp_json_begin_array (json, "scopes_supported");
      for (char **scope = scopes; *scope != NULL; scope++)
        mcp_json_add_string (json, NULL, *scope);
      mcp_json_end_array (json);
    }
  mcp_json_add_raw (json, "bearer_methods_supported", "[\"header\"]");
  mcp_json_end_object (json);

  mcp_http_respond (connection, SOUP_STATUS_OK, json->str, json->len);
}

static void
append_parameter (GString *challenge, const char *name, const char *value)
{
  if (value == NULL || *value == '\0')
    return;

  g_string_append_printf (challenge, "%s%s=\"", challenge->len > strlen ("Bearer") ? ", " : " ",
                          name);
  for (; *value != '\0'; value++)
    g_string_append_c (challenge,
                       g_ascii_isprint (*value) && !strchr ("\"\\", *value) ? *value : '?');
  g_string_append_c (challenge, '"');
}

void
mcp_http_add_challenge (McpHttpOAuth *self,
                        McpHttpConnection *connection,
                        const char *error,
                        const char *more_scopes)
{
  g_autoptr (GString) challenge = g_string_new ("Bearer");

  append_parameter (challenge, "error", error);
  if (self != NULL)
    {
      g_autofree char *url = get_metadata_url (self);
      g_autofree char *scopes = g_strjoin (" ", self->rules->scopes ?: "", more_scopes, NULL);

      append_parameter (challenge, "scope", g_strstrip (scopes));
      append_parameter (challenge, "resource_metadata", url);
    }

  mcp_http_response_add_header (connection, "WWW-Authenticate", challenge->str);
}

static gboolean
admit (McpHttpOAuth *self, McpHttpConnection *connection, McpHttpGrant *grant)
{
  if (mcp_scopes_cover (mcp_http_grant_get_scopes (grant), self->rules->scopes))
    {
      mcp_http_connection_take_grant (connection, mcp_http_grant_ref (grant));
      return TRUE;
    }

  mcp_http_add_challenge (self, connection, "insufficient_scope", NULL);
  mcp_http_refuse (connection, SOUP_STATUS_FORBIDDEN, "This server needs the scopes: %s",
                   self->rules->scopes);
  return FALSE;
}

static void
wait_free (gpointer data)
{
  Wait *wait = data;

  mcp_http_connection_observe (wait->connection, NULL, NULL);
  mcp_timer_stop (&wait->deadline);
  mcp_token_check_cancel (wait->check);
  g_object_unref (wait->check);
  g_free (wait->digest);
  g_free (wait);
}

static void
accept_grant (Wait *wait, McpHttpGrant *grant)
{
  McpHttpOAuth *self = wait->oauth;

  if (g_hash_table_size (self->grants) >= MAX_CACHED_GRANTS)
    g_hash_table_remove_all (self->grants);
  g_hash_table_insert (self->grants, g_steal_pointer (&wait->digest), mcp_http_grant_ref (grant));

  mcp_http_connection_proceed (wait->connection);
  if (admit (self, wait->connection, grant))
    wait->admitted (wait->connection, wait->user_data);
}

static void
on_checked (const McpJson *claims, const GError *error, gpointer data)
{
  Wait *wait = data;
  McpHttpOAuth *self = wait->oauth;
  const char *problem = "The token is not valid";
  g_autoptr (McpHttpGrant) grant = NULL;

  if (claims != NULL)
    grant = mcp_http_grant_new_from_claims (claims, self->rules, &problem);

  if (grant != NULL)
    accept_grant (wait, grant);
  else if (error == NULL || g_error_matches (error, MCP_ERROR, MCP_ERROR_DENIED))
    {
      mcp_http_add_challenge (self, wait->connection, "invalid_token", NULL);
      mcp_http_refuse (wait->connection, SOUP_STATUS_UNAUTHORIZED, "%s", problem);
    }
  else
    {
      g_message (_ ("Cannot verify a token: %s"), error->message);
      mcp_http_refuse (wait->connection, SOUP_STATUS_SERVICE_UNAVAILABLE,
                       "The token cannot be verified at the moment");
    }

  wait_free (wait);
}

static void
on_deadline (gpointer wait)
{
  g_autoptr (GError) error =
      g_error_new (MCP_ERROR, MCP_ERROR_TIMEOUT, _ ("No answer in %d s"), CHECK_SECONDS);

  on_checked (NULL, error, wait);
}

static void
ask_verifier (McpHttpOAuth *self,
              McpHttpConnection *connection,
              const char *token,
              char *digest,
              McpHttpAdmittedFunc admitted,
              gpointer user_data)
{
  static const McpHttpObserver observer = { .released = wait_free };
  Wait *wait = g_new0 (Wait, 1);
  g_autoptr (McpTokenCheck) check =
      mcp_token_check_new (token, mcp_server_get_context (self->server), on_checked, wait);
  g_autoptr (GError) error = NULL;

  *wait = (Wait){ self, connection, g_object_ref (check), digest, admitted, user_data };
  mcp_timer_start (&wait->deadline, mcp_server_get_timers (self->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (CHECK_SECONDS), on_deadline,
                   wait);
  mcp_http_connection_observe (connection, &observer, wait);
  mcp_http_connection_hold (connection);

  if (self->verifier (check, self->verifier_data, &error))
    return;

  /* An exception in some languages leaves no error. */
  if (error == NULL)
    g_set_error_literal (&error, MCP_ERROR, MCP_ERROR_FAILED, _ ("The verifier failed"));
  mcp_token_check_return_error (check, error);
}

gboolean
mcp_http_oauth_check (McpHttpOAuth *self,
                      McpHttpConnection *connection,
                      const char *token,
                      McpHttpAdmittedFunc admitted,
                      gpointer user_data)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, token, -1);
  McpHttpGrant *grant = g_hash_table_lookup (self->grants, digest);

  if (!mcp_http_is_bearer_token (token))
    {
      mcp_http_add_challenge (self, connection, "invalid_request", NULL);
      mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST, "The bearer token is malformed");
      return FALSE;
    }

  if (grant != NULL && g_get_real_time () < grant->valid_until)
    return admit (self, connection, grant);

  ask_verifier (self, connection, token, g_steal_pointer (&digest), admitted, user_data);
  return FALSE;
}

McpHttpOAuth *
mcp_http_oauth_new (McpServer *server,
                    const McpHttpTokenRules *rules,
                    McpTokenVerifier verifier,
                    gpointer verifier_data,
                    GDestroyNotify destroy)
{
  McpHttpOAuth *self = g_new (McpHttpOAuth, 1);

  *self = (McpHttpOAuth){ server, rules, verifier, verifier_data, destroy };
  self->grants = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify) mcp_http_grant_unref);
  return self;
}

void
mcp_http_oauth_free (McpHttpOAuth *self)
{
  if (self->verifier_destroy != NULL)
    self->verifier_destroy (self->verifier_data);

  g_hash_table_unref (self->grants);
  g_free (self);
}
