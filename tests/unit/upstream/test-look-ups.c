/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Slow names, through GIO's own resolver. The C library's look-up is replaced, so that no name
 * leaves the process. */

#include <dlfcn.h>
#include <mcp-glib-http.h>
#include <netdb.h>

#include "mcp-test.h"

/* More than GIO's shared pool would start threads for while a test waits. */
#define N_NAMES 60
#define CALLS_PER_NAME 3

static GMutex lock;
static GCond changed;
static gboolean released;
static int n_stalled;

/* Names under slow.test fail once they are released, and every other name is 127.0.0.1. */
__attribute__ ((visibility ("default"))) int
getaddrinfo (const char *name,
             const char *service,
             const struct addrinfo *hints,
             struct addrinfo **result)
{
  __typeof__ (getaddrinfo) *real = dlsym (RTLD_NEXT, "getaddrinfo");
  const struct addrinfo numeric = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };

  if (hints != NULL && (hints->ai_flags & AI_NUMERICHOST))
    return real (name, service, hints, result);
  if (!g_str_has_suffix (name, ".slow.test"))
    return real ("127.0.0.1", service, &numeric, result);

  g_mutex_lock (&lock);
  g_atomic_int_inc (&n_stalled);
  while (!released)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);
  return EAI_AGAIN;
}

static void
start (McpUpstream *upstream, const char *host, guint16 port, GAsyncResult **result)
{
  g_autofree char *url = g_strdup_printf ("http://%s:%u/", host, port);
  g_autoptr (McpUpstreamCall) call = mcp_upstream_call_new ("GET", url, NULL);

  mcp_upstream_call_set_timeout (call, 600);
  mcp_upstream_send_async (upstream, call, NULL, mcp_test_store_result, result);
}

static void
test_slow_names (void)
{
  g_autoptr (McpTestUpstream) server = mcp_test_upstream_new ();
  g_autoptr (McpUpstream) upstream = g_object_new (
      MCP_TYPE_UPSTREAM, "retries", 0, "max-connections", 1000, "connect-timeout", 600.0, NULL);
  guint16 port = mcp_test_upstream_get_port (server);
  GAsyncResult *slow[N_NAMES * CALLS_PER_NAME] = { NULL };
  g_autoptr (GAsyncResult) healthy = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (slow); i++)
    {
      g_autofree char *host = g_strdup_printf ("n%" G_GSIZE_FORMAT ".slow.test", i % N_NAMES);

      start (upstream, host, port, &slow[i]);
    }
  MCP_TEST_WAIT_UNTIL (g_atomic_int_get (&n_stalled) >= N_NAMES);

  mcp_test_upstream_add_reply (server, 200, "", "", -1);
  start (upstream, "healthy.test", port, &healthy);
  g_assert_true (mcp_upstream_send_finish (upstream, mcp_test_wait_result (&healthy), NULL));
  g_assert_cmpint (g_atomic_int_get (&n_stalled), ==, N_NAMES);

  g_mutex_lock (&lock);
  released = TRUE;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);

  for (gsize i = 0; i < G_N_ELEMENTS (slow); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (mcp_upstream_send_finish (upstream, mcp_test_wait_result (&slow[i]), &error));
      mcp_assert_contains (error->message, "Error resolving");
      g_object_unref (slow[i]);
    }
}

int
main (int argc, char **argv)
{
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/upstream/look-up/slow-names-cost-only-themselves", test_slow_names);

  return g_test_run ();
}
