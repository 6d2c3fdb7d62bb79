/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "fixture.h"

G_DECLARE_FINAL_TYPE (TestResolver, test_resolver, TEST, RESOLVER, GResolver)

struct _TestResolver
{
  GResolver parent_instance;
};

G_DEFINE_FINAL_TYPE (TestResolver, test_resolver, G_TYPE_RESOLVER)

static GList *
look_up (GResolver *resolver, const char *name, GCancellable *cancellable, GError **error)
{
  GPollFD cancellation;

  if (g_str_equal (name, "loopback.test"))
    return g_list_append (NULL, g_inet_address_new_from_string ("127.0.0.1"));

  if (g_str_equal (name, "stalled.test") && g_cancellable_make_pollfd (cancellable, &cancellation))
    {
      g_poll (&cancellation, 1, -1);
      g_cancellable_release_fd (cancellable);
    }

  g_set_error_literal (error, G_RESOLVER_ERROR, G_RESOLVER_ERROR_NOT_FOUND, "No such name");
  return NULL;
}

static void
test_resolver_class_init (TestResolverClass *klass)
{
  G_RESOLVER_CLASS (klass)->lookup_by_name = look_up;
}

static void
test_resolver_init (TestResolver *self)
{
}

/* GSimpleProxyResolver, made fit to be the default. */
typedef GSimpleProxyResolver TestProxies;
typedef GSimpleProxyResolverClass TestProxiesClass;

static GType test_proxies_get_type (void);

static gboolean
is_supported (GProxyResolver *resolver)
{
  return TRUE;
}

static void
proxy_resolver_init (GProxyResolverInterface *iface)
{
  iface->is_supported = is_supported;
}

G_DEFINE_TYPE_WITH_CODE (TestProxies,
                         test_proxies,
                         G_TYPE_SIMPLE_PROXY_RESOLVER,
                         G_IMPLEMENT_INTERFACE (G_TYPE_PROXY_RESOLVER, proxy_resolver_init))

static void
test_proxies_class_init (TestProxiesClass *klass)
{
}

static void
test_proxies_init (TestProxies *self)
{
}

void
fixture_init (int *argc, char ***argv)
{
  g_autoptr (GResolver) resolver = NULL;

  g_setenv ("GIO_USE_PROXY_RESOLVER", "test", TRUE);
  g_test_init (argc, argv, NULL);

  g_io_extension_point_register (G_PROXY_RESOLVER_EXTENSION_POINT_NAME);
  g_io_extension_point_implement (G_PROXY_RESOLVER_EXTENSION_POINT_NAME, test_proxies_get_type (),
                                  "test", 0);

  resolver = g_object_new (test_resolver_get_type (), NULL);
  g_resolver_set_default (resolver);
}

static void
set_up (Fixture *f, gconstpointer data)
{
  f->server = mcp_test_upstream_new ();
  f->upstream = g_object_new (MCP_TYPE_UPSTREAM, "retries", 0, NULL);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_object_add_weak_pointer (G_OBJECT (f->upstream), (gpointer *) &f->upstream);
  g_object_unref (f->upstream);
  MCP_TEST_WAIT_UNTIL (f->upstream == NULL);

  g_clear_object (&f->call);
  g_clear_error (&f->error);
  mcp_test_upstream_free (f->server);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

void
fixture_add (const char *path, FixtureFunc func, gconstpointer data)
{
  g_test_add (path, Fixture, data, set_up, func, tear_down);
}

void
fixture_prepare (Fixture *f, const char *method, const char *url)
{
  g_clear_object (&f->call);
  g_clear_error (&f->error);

  f->call = mcp_upstream_call_new (
      method, url[0] == '/' ? mcp_test_upstream_get_url (f->server, url) : url, &f->error);
  g_assert_no_error (f->error);
}

void
fixture_send (Fixture *f)
{
  g_autoptr (GAsyncResult) result = NULL;
  gboolean succeeded;

  mcp_upstream_send_async (f->upstream, f->call, NULL, mcp_test_store_result, &result);
  succeeded = mcp_upstream_send_finish (f->upstream, mcp_test_wait_result (&result), &f->error);
  g_assert_true (succeeded == (f->error == NULL));
}

void
fixture_call (Fixture *f, const char *method, const char *url)
{
  fixture_prepare (f, method, url);
  fixture_send (f);
}

void
fixture_assert_body (Fixture *f, const char *body)
{
  GBytes *bytes = mcp_upstream_call_get_response_body (f->call);

  g_assert_no_error (f->error);
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), body, strlen (body));
}

void
fixture_assert_failure (Fixture *f, McpError code, const char *details)
{
  g_assert_error (f->error, MCP_ERROR, (int) code);
  g_test_message ("%s", f->error->message);
  mcp_assert_json_includes (mcp_upstream_call_get_failure_details (f->call), "", details);
}

GSocket *
fixture_bind (const char **url)
{
  GSocket *socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *text = NULL;

  g_assert_true (g_socket_bind (socket, any_port, FALSE, NULL));
  address = g_socket_get_local_address (socket, NULL);
  text = g_strdup_printf ("http://127.0.0.1:%u/",
                          g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  *url = g_intern_string (text);

  return socket;
}
