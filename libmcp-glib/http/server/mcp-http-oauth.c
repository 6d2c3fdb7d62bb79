/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http/common/mcp-http-message-private.h"
#include "http/server/mcp-http-server-private.h"
#include "http/server/mcp-token-check-private.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-error.h"

#define CHECK_SECONDS 10
#define MAX_CACHED_GRANTS 4096

/* A request that waits for the verifier. */
typedef struct
{
  McpHttpServer *server;
  McpHttpConnection *connection;
  McpTokenCheck *check;
  char *digest;
  McpTimer deadline;
} Wait;

const char *
mcp_http_oauth_get_resource (McpHttpServer *server)
{
  return server->resource ?: server->url;
}

/* RFC 9728 puts the well-known part between the host and the path. */
static char *
get_metadata_url (McpHttpServer *server)
{
  g_autofree char *scheme = NULL;
  g_autofree char *host = NULL;
  g_autofree char *path = NULL;
  g_autofree char *full_path = NULL;
  int port;

  g_uri_split (mcp_http_oauth_get_resource (server), G_URI_FLAGS_ENCODED, &scheme, NULL, &host,
               &port, &path, NULL, NULL, NULL);
  full_path = g_strconcat (MCP_HTTP_METADATA_PATH, g_strcmp0 (path, "/") != 0 ? path : NULL, NULL);
  return g_uri_join (G_URI_FLAGS_ENCODED, scheme, NULL, host, port, full_path, NULL, NULL);
}

void
mcp_http_oauth_respond_metadata (McpHttpServer *server, McpHttpConnection *connection)
{
  g_autoptr (GString) json = g_string_new ("{\"resource\":");
  g_auto (GStrv) scopes = g_strsplit (server->scopes ?: "", " ", -1);

  mcp_json_write_string (json, mcp_http_oauth_get_resource (server), -1);
  MCP_JSON_APPEND (json, ",\"authorization_servers\":[");
  mcp_json_write_string (json, server->issuer, -1);
  for (char **scope = scopes; *scope != NULL; scope++)
    {
      g_string_append (json, scope == scopes ? "],\"scopes_supported\":[" : ",");
      mcp_json_write_string (json, *scope, -1);
    }
  MCP_JSON_APPEND (json, "],\"bearer_methods_supported\":[\"header\"]}");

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
mcp_http_add_challenge (McpHttpServer *server,
                        McpHttpConnection *connection,
                        const char *error,
                        const char *more_scopes)
{
  g_autoptr (GString) challenge = g_string_new ("Bearer");

  append_parameter (challenge, "error", error);
  if (server->verifier != NULL)
    {
      g_autofree char *url = get_metadata_url (server);
      g_autofree char *scopes = g_strjoin (" ", server->scopes ?: "", more_scopes, NULL);

      append_parameter (challenge, "scope", g_strstrip (scopes));
      append_parameter (challenge, "resource_metadata", url);
    }

  mcp_http_response_add_header (connection, "WWW-Authenticate", challenge->str);
}

static gboolean
admit (McpHttpServer *server, McpHttpConnection *connection, McpHttpGrant *grant)
{
  if (mcp_scopes_cover (mcp_http_grant_get_scopes (grant), server->scopes))
    {
      connection->grant = mcp_http_grant_ref (grant);
      return TRUE;
    }

  mcp_http_add_challenge (server, connection, "insufficient_scope", NULL);
  mcp_http_refuse (connection, SOUP_STATUS_FORBIDDEN, "This server needs the scopes: %s",
                   server->scopes);
  return FALSE;
}

static void
wait_free (gpointer data)
{
  Wait *wait = data;

  wait->connection->observer = NULL;
  mcp_timer_stop (&wait->deadline);
  mcp_token_check_cancel (wait->check);
  g_object_unref (wait->check);
  g_free (wait->digest);
  g_free (wait);
}

static void
accept_grant (Wait *wait, McpHttpGrant *grant)
{
  McpHttpServer *server = wait->server;

  if (g_hash_table_size (server->grants) >= MAX_CACHED_GRANTS)
    g_hash_table_remove_all (server->grants);
  g_hash_table_insert (server->grants, g_steal_pointer (&wait->digest), mcp_http_grant_ref (grant));

  mcp_http_connection_proceed (wait->connection);
  if (admit (server, wait->connection, grant))
    mcp_http_check_request (server, wait->connection);
}

static void
on_checked (const McpJson *claims, const GError *error, gpointer data)
{
  Wait *wait = data;
  McpHttpServer *server = wait->server;
  const char *problem = "The token is not valid";
  g_autoptr (McpHttpGrant) grant = NULL;

  if (claims != NULL)
    grant = mcp_http_grant_new_from_claims (claims, mcp_http_oauth_get_resource (server),
                                            server->issuer, &problem);

  if (grant != NULL)
    accept_grant (wait, grant);
  else if (error == NULL || g_error_matches (error, MCP_ERROR, MCP_ERROR_DENIED))
    {
      mcp_http_add_challenge (server, wait->connection, "invalid_token", NULL);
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
ask_verifier (McpHttpServer *server, McpHttpConnection *connection, const char *token, char *digest)
{
  static const McpHttpObserver observer = { .released = wait_free };
  Wait *wait = g_new0 (Wait, 1);
  g_autoptr (McpTokenCheck) check =
      mcp_token_check_new (token, mcp_server_get_context (server->server), on_checked, wait);
  g_autoptr (GError) error = NULL;

  *wait = (Wait){ server, connection, g_object_ref (check), digest };
  mcp_timer_start (&wait->deadline, mcp_server_get_timers (server->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (CHECK_SECONDS), on_deadline,
                   wait);
  connection->observer = &observer;
  connection->observer_data = wait;
  mcp_http_connection_set_phase (connection, MCP_HTTP_PHASE_HELD);

  if (server->verifier (check, server->verifier_data, &error))
    return;

  /* An exception in some languages leaves no error. */
  if (error == NULL)
    g_set_error_literal (&error, MCP_ERROR, MCP_ERROR_FAILED, _ ("The verifier failed"));
  mcp_token_check_return_error (check, error);
}

gboolean
mcp_http_oauth_check (McpHttpServer *server, McpHttpConnection *connection, const char *token)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, token, -1);
  McpHttpGrant *grant = g_hash_table_lookup (server->grants, digest);

  if (!mcp_http_is_bearer_token (token))
    {
      mcp_http_add_challenge (server, connection, "invalid_request", NULL);
      mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST, "The bearer token is malformed");
      return FALSE;
    }

  if (grant != NULL && g_get_real_time () < grant->valid_until)
    return admit (server, connection, grant);

  ask_verifier (server, connection, token, g_steal_pointer (&digest));
  return FALSE;
}

gboolean
mcp_http_check_secure_url (const char *url, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;

  if (host != NULL && *host != '\0' && g_uri_get_userinfo (uri) == NULL &&
      g_uri_get_fragment (uri) == NULL &&
      (g_str_equal (g_uri_get_scheme (uri), "https") ||
       (g_str_equal (g_uri_get_scheme (uri), "http") && mcp_http_is_loopback (host))))
    return TRUE;

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
      _ ("OAuth needs URLs that are https, or http on loopback, with no user or fragment"));
  return FALSE;
}

void
mcp_http_oauth_clear (McpHttpServer *self)
{
  GDestroyNotify destroy = g_steal_pointer (&self->verifier_destroy);

  self->verifier = NULL;
  if (destroy != NULL)
    destroy (g_steal_pointer (&self->verifier_data));
}

/**
 * mcp_http_server_set_verifier:
 * @self: an HTTP server that has not listened yet
 * @verifier: (scope notified) (closure user_data) (destroy destroy): verifies access tokens
 * @user_data: data for @verifier
 * @destroy: (nullable): frees @user_data
 *
 * Makes the server an OAuth protected resource, in place of [property@HttpServer:token].
 *
 * It then publishes its metadata, and every request needs a token from
 * [property@HttpServer:issuer]. A token that was found good is not verified again for 30 seconds.
 */
void
mcp_http_server_set_verifier (McpHttpServer *self,
                              McpTokenVerifier verifier,
                              gpointer user_data,
                              GDestroyNotify destroy)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));
  g_return_if_fail (self->state == MCP_HTTP_SERVER_NEW);
  g_return_if_fail (verifier != NULL);

  mcp_http_oauth_clear (self);
  self->verifier = verifier;
  self->verifier_data = user_data;
  self->verifier_destroy = destroy;
}
