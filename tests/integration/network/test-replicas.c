/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Three servers that share a key and a state directory, behind nginx as data/nginx sets it up. */

#include "program.h"
#include "transport/mcp-acceptor-private.h"

#define N_REPLICAS 3
#define N_CLIENTS 8
#define META                                                            \
  "'_meta': {'io.modelcontextprotocol/protocolVersion': '2026-07-28', " \
  "'io.modelcontextprotocol/clientCapabilities': {'elicitation': {}, "  \
  "'extensions': {'io.modelcontextprotocol/tasks': {}}}}"

typedef struct
{
  McpTestDir *dir;
  const char *trace;
  Server replicas[N_REPLICAS];
  McpTestNginx *nginx;
  RawClient *client;
} Fleet;

/* Below the ephemeral range, so that no connection takes it while its replica restarts. */
static guint16
find_stable_port (void)
{
  for (guint attempt = 0; attempt < 100; attempt++)
    {
      guint16 port = g_random_int_range (10000, 30000);
      g_autoptr (GSocketAddress) address =
          g_inet_socket_address_new_from_string ("127.0.0.1", port);
      g_autoptr (GSocket) socket = mcp_socket_listen (address, NULL);

      if (socket != NULL)
        return port;
    }
  g_assert_not_reached ();
}

static Server
start_replica (Fleet *fleet, guint16 port)
{
  g_autofree char *address = g_strdup_printf ("%u", port);

  return server_start (MCP_TEST_STRV ("--http", address, "--no-auth", "--plugin", WORK_MODULE,
                                      "--state-dir", mcp_test_dir_path (fleet->dir, "state"),
                                      "--signing-key-file", mcp_test_dir_path (fleet->dir, "key")));
}

static void
set_up (Fleet *fleet, gconstpointer data)
{
  g_autofree char *shipped = mcp_test_dir_read (DATA_DIR, "nginx/mcp-upstream.conf");
  g_autoptr (GString) upstream = g_string_new (shipped);

  fleet->dir = mcp_test_dir_new ();
  fleet->trace = mcp_test_dir_path (fleet->dir, "trace");
  mcp_test_dir_write (fleet->dir, "key", "0123456789abcdef0123456789abcdef");

  for (guint i = 0; i < N_REPLICAS; i++)
    {
      g_autofree char *usual = g_strdup_printf (":%u ", 8081 + i);
      g_autofree char *actual = NULL;

      fleet->replicas[i] = start_replica (fleet, find_stable_port ());
      actual = g_strdup_printf (":%u ", fleet->replicas[i].port);
      g_assert_cmpuint (g_string_replace (upstream, usual, actual, 0), ==, 2);
    }
  g_assert_null (strstr (upstream->str, ":808"));

  fleet->nginx =
      mcp_test_nginx_start (upstream->str, "add_header Replica $upstream_addr;"
                                           "include " DATA_DIR "/nginx/mcp-location.conf;");
  if (fleet->nginx != NULL)
    fleet->client = raw_connect (mcp_test_nginx_get_port (fleet->nginx));
}

static void
tear_down (Fleet *fleet, gconstpointer data)
{
  g_clear_pointer (&fleet->client, raw_free);
  g_clear_pointer (&fleet->nginx, mcp_test_nginx_stop);
  for (guint i = 0; i < N_REPLICAS; i++)
    {
      server_stop (&fleet->replicas[i]);
      server_clear (&fleet->replicas[i]);
    }
  mcp_test_dir_free (fleet->dir);
}

static void
send_request (RawClient *client, const char *method, const char *name, const char *members)
{
  g_autofree char *headers = g_strdup_printf (
      RAW_VERSION "Accept: application/json\r\nMcp-Method: %s\r\nMcp-Name: %s\r\n", method, name);
  g_autofree char *json = g_strdup_printf (
      "{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {'%s': '%s', %s" META "}}", method,
      g_str_has_prefix (method, "tasks/") ? "taskId" : "name", name, members);

  raw_request (client, "POST", headers, json);
}

static JsonNode *
request (Fleet *fleet, const char *method, const char *name, const char *members)
{
  send_request (fleet->client, method, name, members);
  return raw_wait_json (fleet->client, 200);
}

static guint16
last_replica (RawClient *client)
{
  return raw_port_of (raw_get_header (client, "Replica"));
}

static gboolean
has_trace (Fleet *fleet, const char *marks)
{
  g_autofree char *found = mcp_test_dir_read (fleet->dir, "trace");

  return g_strcmp0 (found, marks) == 0;
}

static gboolean
task_is (Fleet *fleet, const char *id, const char *status)
{
  mcp_test_run_for (0.02);
  return g_str_equal (mcp_test_json_string (request (fleet, "tasks/get", id, ""), "result.status"),
                      status);
}

static void
test_input_round (Fleet *fleet)
{
  JsonNode *reply = request (fleet, "tools/call", "work", "'arguments': {'ask': 1}, ");
  guint16 first = last_replica (fleet->client);
  g_autofree char *members = g_strdup_printf (
      "'arguments': {'ask': 1}, 'requestState': '%s', 'inputResponses': {'q1': {'action': "
      "'decline'}}, ",
      mcp_test_json_string (reply, "result.requestState"));

  reply = request (fleet, "tools/call", "work", members);
  mcp_assert_json_string (reply, "result.structuredContent.answers", "decline;");
  g_assert_cmpuint (last_replica (fleet->client), !=, first);
}

static const char *
start_task (Fleet *fleet, guint milliseconds)
{
  g_autofree char *members = g_strdup_printf (
      "'arguments': {'task': 'always', 'ms': %u, 'trace': '%s'}, ", milliseconds, fleet->trace);

  return mcp_test_json_string (request (fleet, "tools/call", "work", members), "result.taskId");
}

static void
test_task (Fleet *fleet)
{
  const char *id = start_task (fleet, 600000);
  guint16 owner = last_replica (fleet->client);

  g_assert_true (task_is (fleet, id, "working"));
  g_assert_cmpuint (last_replica (fleet->client), !=, owner);
  mcp_assert_json_absent (request (fleet, "tasks/cancel", id, ""), "error");
  g_assert_cmpuint (last_replica (fleet->client), !=, owner);

  MCP_TEST_WAIT_UNTIL (has_trace (fleet, "sc"));
  MCP_TEST_WAIT_UNTIL (task_is (fleet, id, "cancelled"));
}

static void
restart (Fleet *fleet, guint index)
{
  Server *replica = &fleet->replicas[index];
  guint16 port = replica->port;

  g_assert_cmpint (mcp_test_peer_wait_exit (replica->process), ==, 0);
  server_clear (replica);
  *replica = start_replica (fleet, port);
}

static void
test_task_outlasts_drain (Fleet *fleet)
{
  const char *id = start_task (fleet, 1500);

  for (guint i = 0; i < N_REPLICAS; i++)
    mcp_test_peer_signal (fleet->replicas[i].process, SIGTERM);
  for (guint i = 0; i < N_REPLICAS; i++)
    restart (fleet, i);

  mcp_assert_json_includes (request (fleet, "tasks/get", id, ""), "result",
                            "{'status': 'completed', 'result': {'structuredContent': {}}}");
  g_assert_true (has_trace (fleet, "s"));
}

static GPtrArray *
connect_clients (Fleet *fleet)
{
  GPtrArray *clients = g_ptr_array_new_with_free_func ((GDestroyNotify) raw_free);

  while (clients->len < N_CLIENTS)
    g_ptr_array_add (clients, raw_connect (mcp_test_nginx_get_port (fleet->nginx)));
  return clients;
}

static void
test_idempotency (Fleet *fleet)
{
  g_autoptr (GPtrArray) clients = connect_clients (fleet);
  g_autoptr (GHashTable) replicas = g_hash_table_new (NULL, NULL);
  g_autofree char *members = g_strdup_printf (
      "'arguments': {'idempotency_key': 'k', 'ms': 300, 'trace': '%s'}, ", fleet->trace);
  const char *run = NULL;

  for (guint i = 0; i < clients->len; i++)
    send_request (clients->pdata[i], "tools/call", "work", members);
  for (guint i = 0; i < clients->len; i++)
    {
      JsonNode *reply = raw_wait_json (clients->pdata[i], 200);

      run = run ?: mcp_test_json_string (reply, "result.structuredContent.run");
      mcp_assert_json_string (reply, "result.structuredContent.run", run);
      g_hash_table_add (replicas, GUINT_TO_POINTER (last_replica (clients->pdata[i])));
    }

  g_assert_cmpuint (g_hash_table_size (replicas), ==, N_REPLICAS);
  g_assert_true (has_trace (fleet, "s"));
}

static void
test_session (Fleet *fleet)
{
  const char *session = raw_initialize (fleet->client, MCP_TEST_HANDSHAKE);

  for (guint i = 0; i < N_REPLICAS; i++)
    {
      raw_call (fleet->client, session, 1, "echo", "{'text': 'hi'}");
      raw_wait_json (fleet->client, 200);
    }
}

static void
test_rolling_restart (Fleet *fleet)
{
  g_autoptr (GPtrArray) clients = connect_clients (fleet);
  g_autofree char *members =
      g_strdup_printf ("'arguments': {'ms': 10, 'trace': '%s'}, ", fleet->trace);
  g_autoptr (GString) marks = g_string_new (NULL);

  for (guint wave = 0; wave < 60; wave++)
    {
      for (guint i = 0; i < clients->len; i++)
        {
          send_request (clients->pdata[i], "tools/call", "work", members);
          g_string_append_c (marks, 's');
        }

      if (wave % 10 == 1)
        mcp_test_peer_signal (fleet->replicas[wave / 10 % N_REPLICAS].process, SIGTERM);
      if (wave % 10 == 7)
        restart (fleet, wave / 10 % N_REPLICAS);

      for (guint i = 0; i < clients->len; i++)
        mcp_assert_json_string (raw_wait_json (clients->pdata[i], 200),
                                "result.structuredContent.answers", "");
    }

  /* Each ran once, and none was cancelled. */
  g_assert_true (has_trace (fleet, marks->str));
}

static void
run_test (Fleet *fleet, gconstpointer test)
{
  if (fleet->nginx != NULL)
    ((void (*) (Fleet *)) test) (fleet);
}

static void
add_test (const char *path, void (*test) (Fleet *))
{
  g_test_add (path, Fleet, test, set_up, run_test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_test ("/replicas/input-round-finishes-on-another", test_input_round);
  add_test ("/replicas/task-is-polled-and-cancelled-through-others", test_task);
  add_test ("/replicas/drain-lets-a-task-finish", test_task_outlasts_drain);
  add_test ("/replicas/one-key-runs-once", test_idempotency);
  add_test ("/replicas/session-stays-with-one", test_session);
  add_test ("/replicas/rolling-restart-loses-no-call", test_rolling_restart);

  return g_test_run ();
}
