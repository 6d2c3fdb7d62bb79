/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "provider.h"

/* "robot" and the form-encoded "s3cret:&" */
#define ROBOT_AUTHORIZATION "Basic cm9ib3Q6czNjcmV0JTNBJTI2"

G_GNUC_PRINTF (3, 4)
static void
respond (SoupServerMessage *message, guint status, const char *format, ...)
{
  g_autofree char *text = NULL;
  char *json;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  json = mcp_test_json_requote (text);
  soup_server_message_set_status (message, status, NULL);
  soup_server_message_set_response (message, "application/json", SOUP_MEMORY_TAKE, json,
                                    strlen (json));
}

static const char *
get_authorization (SoupServerMessage *message)
{
  return soup_message_headers_get_one (soup_server_message_get_request_headers (message),
                                       "Authorization");
}

static void
challenge (Provider *self, SoupServerMessage *message, guint status, const char *params)
{
  g_autofree char *value = g_strdup_printf (
      "Basic realm=\"a, b\", scope=wrong, Bearer %s, resource_metadata=\"%s/resource\"", params,
      self->origin);

  soup_message_headers_replace (soup_server_message_get_response_headers (message),
                                "WWW-Authenticate", value);
  respond (message, status, "{}");
}

static void
serve_mcp (Provider *self, SoupServerMessage *message, const char *body)
{
  g_autofree char *valid = g_strdup_printf ("Bearer access-%u", self->tokens);
  g_autoptr (JsonNode) request = mcp_test_json_parse (body);
  gboolean is_stranger = self->serves_strangers && get_authorization (message) == NULL;
  gboolean is_refused =
      !is_stranger && (self->access_expired || g_strcmp0 (get_authorization (message), valid) != 0);

  if (strstr (body, "subscriptions/listen") != NULL)
    ++*(is_refused ? &self->refused_streams : &self->streams);

  if (is_refused)
    challenge (self, message, 401, "scope=\"read\"");
  else if (strstr (body, "\"forbidden\"") != NULL)
    respond (message, 403, "{}");
  else if (strstr (body, "\"write\"") != NULL && strstr (self->scope, "write") == NULL)
    challenge (self, message, 403, "error=\"insufficient_scope\", scope=\"write\"");
  else /* one result that does for discovery, lists and calls */
    respond (message, 200,
             "{'jsonrpc': '2.0', 'id': %" G_GINT64_FORMAT ", 'result': {"
             "'supportedVersions': ['2026-07-28'], "
             "'capabilities': {'tools': {'listChanged': true}},"
             "'tools': [{'name': 'read', 'inputSchema': {'type': 'object'}}],"
             "'content': [{'type': 'text', 'text': '%s'}]}}",
             mcp_test_json_int (request, "id"), is_stranger ? "stranger" : "granted");
}

static void
set_scope (Provider *self, GHashTable *form)
{
  g_free (self->scope);
  self->scope = g_strdup (g_hash_table_lookup (form, "scope"));
}

static void
serve_authorize (Provider *self, SoupServerMessage *message, GHashTable *query)
{
  g_autofree char *location =
      g_strdup_printf ("%s?state=%s&%s", (char *) g_hash_table_lookup (query, "redirect_uri"),
                       (char *) g_hash_table_lookup (query, "state"),
                       self->user_declines ? "error=access_denied" : "code=a%2Bcode");

  g_assert_cmpstr (g_hash_table_lookup (query, "tenant"), ==, "1");
  g_assert_cmpstr (g_hash_table_lookup (query, "resource"), ==, self->url);
  self->authorizations++;
  set_scope (self, query);
  g_free (self->challenge);
  self->challenge = g_strdup (g_hash_table_lookup (query, "code_challenge"));
  soup_server_message_set_redirect (message, 302, location);
}

static void
assert_verifier (Provider *self, const char *verifier)
{
  g_autofree char *expected = g_compute_checksum_for_string (G_CHECKSUM_SHA256, verifier, -1);
  g_autofree char *base64 = g_strconcat (self->challenge, "=", NULL);
  g_autoptr (GString) actual = g_string_new (NULL);
  gsize size;

  g_base64_decode_inplace (g_strdelimit (g_strdelimit (base64, "-", '+'), "_", '/'), &size);
  for (gsize i = 0; i < size; i++)
    g_string_append_printf (actual, "%02x", (guchar) base64[i]);
  g_assert_cmpstr (actual->str, ==, expected);
}

static void
serve_token (Provider *self, SoupServerMessage *message, const char *body)
{
  g_autoptr (GHashTable) form = soup_form_decode (body);
  g_autofree char *refresh_token = g_strdup_printf ("refresh-%u", self->tokens);
  const char *grant = g_hash_table_lookup (form, "grant_type");
  gboolean valid;

  g_assert_cmpstr (g_hash_table_lookup (form, "resource"), ==, self->url);

  if (g_str_equal (grant, "refresh_token"))
    {
      self->refreshes++;
      valid = !self->refresh_expired &&
              g_strcmp0 (g_hash_table_lookup (form, "refresh_token"), refresh_token) == 0;
    }
  else if (g_str_equal (grant, "client_credentials"))
    {
      set_scope (self, form);
      valid = g_strcmp0 (get_authorization (message), ROBOT_AUTHORIZATION) == 0;
    }
  else
    {
      assert_verifier (self, g_hash_table_lookup (form, "code_verifier"));
      valid = g_strcmp0 (g_hash_table_lookup (form, "code"), "a+code") == 0;
    }

  if (!valid)
    {
      respond (message, self->refusal_status, "{'error': 'invalid_grant'}");
      return;
    }

  self->tokens++;
  self->access_expired = self->refresh_expired = FALSE;
  respond (message, 200,
           "{'token_type': 'bearer', 'access_token': 'access-%u', '%s': 'refresh-%u'}",
           self->tokens, g_str_equal (grant, "client_credentials") ? "unused" : "refresh_token",
           self->tokens);
}

static void
serve (SoupServer *server,
       SoupServerMessage *message,
       const char *path,
       GHashTable *query,
       gpointer user_data)
{
  Provider *self = user_data;
  const char *origin = self->origin;
  g_autoptr (GBytes) bytes =
      soup_message_body_flatten (soup_server_message_get_request_body (message));
  const char *body = g_bytes_get_data (bytes, NULL);

  soup_message_headers_replace (soup_server_message_get_response_headers (message), "Connection",
                                "close");

  if (g_str_equal (path, "/mcp"))
    serve_mcp (self, message, body);
  else if (g_str_equal (path, "/resource"))
    respond (message, 200, "{'resource': '%s', 'authorization_servers': ['%s%s']}", self->url,
             origin, self->issuer_path);
  else if (g_str_has_prefix (path, "/.well-known/oauth-authorization-server"))
    respond (message, 200,
             "{'issuer': '%s%s', 'authorization_endpoint': '%s/authorize?tenant=1',"
             "'token_endpoint': '%s/token', 'registration_endpoint': '%s/register',"
             "'code_challenge_methods_supported': ['S256']%s}",
             origin, self->issuer_path, origin, origin, origin, self->metadata_extra);
  else if (g_str_equal (path, "/register"))
    respond (message, 201, "{'client_id': 'client-%u'}", ++self->registrations);
  else if (g_str_equal (path, "/authorize"))
    serve_authorize (self, message, query);
  else if (!g_str_equal (path, "/token"))
    respond (message, 404, "{}");
  else if (self->token_outage)
    respond (message, 500, "{}");
  else if (self->token_redirect != NULL)
    soup_server_message_set_redirect (message, 307, self->token_redirect);
  else
    serve_token (self, message, body);
}

/* SoupServer's own listener leaks every socket that it accepts (libsoup 3.2). */
static gboolean
on_incoming (GSocketService *service,
             GSocketConnection *connection,
             GObject *source,
             SoupServer *server)
{
  g_autoptr (GSocketAddress) local = g_socket_connection_get_local_address (connection, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_connection_get_remote_address (connection, NULL);

  soup_server_accept_iostream (server, G_IO_STREAM (connection), local, remote, NULL);
  return TRUE;
}

Provider *
provider_new (void)
{
  Provider *self = g_new0 (Provider, 1);
  g_autoptr (GSocketAddress) wanted = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  self->server = soup_server_new (NULL, NULL);
  soup_server_add_handler (self->server, NULL, serve, self, NULL);
  self->service = g_socket_service_new ();
  g_signal_connect_object (self->service, "incoming", G_CALLBACK (on_incoming), self->server, 0);
  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (self->service), wanted,
                                                G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL,
                                                &bound, NULL));

  self->origin = g_strdup_printf ("http://127.0.0.1:%u",
                                  g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  self->url = g_strconcat (self->origin, "/mcp", NULL);
  self->refusal_status = 400;
  self->issuer_path = "";
  self->metadata_extra = "";
  return self;
}

void
provider_free (Provider *self)
{
  g_socket_service_stop (self->service);
  g_object_unref (self->service);
  g_object_unref (self->server);
  g_free (self->origin);
  g_free (self->url);
  g_free (self->scope);
  g_free (self->challenge);
  g_free (self);
}
