/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-jwt-keys.h"

#include <glib/gi18n-lib.h>

#include "http/server/mcp-http-address-private.h"

#define CALL_SECONDS 5
#define MAX_RESPONSE (1024 * 1024)
#define MIN_INTERVAL (2 * G_TIME_SPAN_SECOND)
/* A key that the provider has withdrawn counts for this long. */
#define MAX_AGE (5 * G_TIME_SPAN_MINUTE)

struct _JwtKeys
{
  GObject parent_instance;

  McpUpstream *upstream;
  char *issuer;
  char *given_url;
  JsonArray *keys;
  gint64 fetched; /* when the keys came */
  gint64 ended;   /* when the last fetch ended, well or not */

  GPtrArray *waiting;    /* GTask; NULL unless a fetch is under way or due */
  GQueue metadata_urls;  /* still to be tried */
  McpUpstreamCall *call; /* nullable */
};

G_DEFINE_FINAL_TYPE (JwtKeys, jwt_keys, G_TYPE_OBJECT)

static void
jwt_keys_finalize (GObject *object)
{
  JwtKeys *self = JWT_KEYS (object);

  g_object_unref (self->upstream);
  g_free (self->issuer);
  g_free (self->given_url);
  g_clear_pointer (&self->keys, json_array_unref);

  G_OBJECT_CLASS (jwt_keys_parent_class)->finalize (object);
}

static void
jwt_keys_class_init (JwtKeysClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = jwt_keys_finalize;
}

static void
jwt_keys_init (JwtKeys *self)
{
  /* The interval takes the place of retries and of the circuit breaker. */
  self->upstream = mcp_upstream_new ();
  mcp_upstream_set_max_bytes (self->upstream, MAX_RESPONSE);
  mcp_upstream_set_retries (self->upstream, 0);
  mcp_upstream_set_failure_threshold (self->upstream, 0);
}

JwtKeys *
jwt_keys_new (const char *issuer, const char *url)
{
  JwtKeys *self = g_object_new (JWT_TYPE_KEYS, NULL);

  self->issuer = g_strdup (issuer);
  self->given_url = g_strdup (url);
  return self;
}

/* Drops the reference that the fetch holds. */
static void
end_fetch (JwtKeys *self, const GError *error)
{
  g_autoptr (GPtrArray) waiting = g_steal_pointer (&self->waiting);

  self->ended = g_get_monotonic_time ();
  g_queue_clear_full (&self->metadata_urls, g_free);
  if (error != NULL && waiting->len == 0)
    g_message (_ ("Cannot renew the identity provider’s keys: %s"), error->message);

  for (guint i = 0; i < waiting->len; i++)
    if (error != NULL)
      g_task_return_error (waiting->pdata[i], g_error_copy (error));
    else
      g_task_return_boolean (waiting->pdata[i], TRUE);

  g_object_unref (self);
}

static void
get (JwtKeys *self, const char *url, GAsyncReadyCallback callback)
{
  g_autoptr (GError) error = NULL;

  if (!mcp_http_check_secure_url (url, &error) ||
      (self->call = mcp_upstream_call_new ("GET", url, &error)) == NULL)
    {
      end_fetch (self, error);
      return;
    }

  mcp_upstream_call_set_timeout (self->call, CALL_SECONDS);
  mcp_upstream_send_async (self->upstream, self->call, NULL, callback, self);
}

static JsonNode *
get_finish (JwtKeys *self, GAsyncResult *result, GError **error)
{
  g_autoptr (McpUpstreamCall) call = g_steal_pointer (&self->call);
  g_autofree char *url = NULL;
  const char *text;
  JsonNode *document;
  gsize size;

  if (!mcp_upstream_send_finish (self->upstream, result, error))
    return NULL;

  /* A redirect may have left TLS. */
  url = g_uri_to_string (mcp_upstream_call_get_url (call));
  if (!mcp_http_check_secure_url (url, error))
    return NULL;

  text = g_bytes_get_data (mcp_upstream_call_get_response_body (call), &size);
  document = mcp_json_parse (text, (gssize) size, NULL);
  if (document == NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, _ ("%s is not JSON"), url);
  return document;
}

static void
on_keys (GObject *upstream, GAsyncResult *result, gpointer user_data)
{
  JwtKeys *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) document = get_finish (self, result, &error);
  JsonArray *keys = mcp_json_object_get_array (mcp_json_node_get_object (document), "keys");

  if (keys != NULL)
    {
      g_clear_pointer (&self->keys, json_array_unref);
      self->keys = json_array_ref (keys);
      self->fetched = g_get_monotonic_time ();
    }
  else if (error == NULL)
    {
      error = g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                                   _ ("The identity provider’s key set has no “keys”"));
    }

  end_fetch (self, error);
}

static void get_metadata (JwtKeys *self);

static void
on_metadata (GObject *upstream, GAsyncResult *result, gpointer user_data)
{
  JwtKeys *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) document = get_finish (self, result, &error);
  const char *issuer = mcp_json_object_get_string (mcp_json_node_get_object (document), "issuer");
  const char *url = mcp_json_object_get_string (mcp_json_node_get_object (document), "jwks_uri");

  if (document != NULL && (issuer == NULL || url == NULL))
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                                 _ ("The issuer’s metadata lacks “issuer” or “jwks_uri”"));
  else if (document != NULL && !g_str_equal (issuer, self->issuer))
    error = g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                         _ ("The issuer calls itself “%s”, not “%s”"), issuer, self->issuer);
  else if (document != NULL)
    {
      get (self, url, on_keys);
      return;
    }

  if (self->metadata_urls.length > 0)
    get_metadata (self);
  else
    end_fetch (self, error);
}

static void
get_metadata (JwtKeys *self)
{
  g_autofree char *url = g_queue_pop_head (&self->metadata_urls);

  get (self, url, on_metadata);
}

/* RFC 8414 puts its well-known part before the issuer's path, and OpenID Connect after it. */
static void
list_metadata_urls (JwtKeys *self)
{
  g_autofree char *base =
      g_strndup (self->issuer, strlen (self->issuer) - g_str_has_suffix (self->issuer, "/"));
  g_autofree char *path = NULL;
  int length;

  g_uri_split (base, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
  length = (int) (strlen (base) - strlen (path ?: ""));
  g_queue_push_tail (&self->metadata_urls,
                     g_strdup_printf ("%.*s/.well-known/oauth-authorization-server%s", length, base,
                                      base + length));
  g_queue_push_tail (&self->metadata_urls,
                     g_strconcat (base, "/.well-known/openid-configuration", NULL));
}

static gboolean
fetch (gpointer user_data)
{
  JwtKeys *self = user_data;

  if (self->given_url != NULL)
    {
      get (self, self->given_url, on_keys);
      return G_SOURCE_REMOVE;
    }

  list_metadata_urls (self);
  get_metadata (self);
  return G_SOURCE_REMOVE;
}

static void
schedule_fetch (JwtKeys *self)
{
  gint64 wait = self->ended != 0 ? self->ended + MIN_INTERVAL - g_get_monotonic_time () : 0;

  if (self->waiting != NULL)
    return;

  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  g_timeout_add (MAX (wait, 0) / G_TIME_SPAN_MILLISECOND, fetch, g_object_ref (self));
}

JsonArray *
jwt_keys_get (JwtKeys *self)
{
  if (self->keys != NULL && g_get_monotonic_time () - self->fetched > MAX_AGE)
    schedule_fetch (self);

  return self->keys;
}

void
jwt_keys_refresh_async (JwtKeys *self,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, jwt_keys_refresh_async);
  schedule_fetch (self);
  g_ptr_array_add (self->waiting, task);
}

gboolean
jwt_keys_refresh_finish (JwtKeys *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
