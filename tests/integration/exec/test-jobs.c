/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-module.h"

#define WITH_TASKS "{'extensions': {'io.modelcontextprotocol/tasks': {}}}"

typedef struct
{
  McpTestDir *dir;
  McpTestPeer *peer;
} Fixture;

static void
set_up (Fixture *f, gconstpointer settings)
{
  g_autofree char *manifest = g_strdup_printf (
      "{'module': 'exec', 'settings': {'shell': true, %s}}", (const char *) settings);

  f->dir = mcp_test_dir_new ();
  f->peer = mcp_test_serve_manifest (MCP_TEST_STATELESS, f->dir, NULL, manifest);
}

/* This also shows that the jobs that still run end with the server. */
static void
tear_down (Fixture *f, gconstpointer settings)
{
  mcp_test_peer_finish (f->peer);
  mcp_test_peer_free (f->peer);
  mcp_test_dir_free (f->dir);
}

static JsonNode *
run (Fixture *f, const char *command, const char *more_arguments)
{
  return mcp_test_peer_call (f->peer, "run_command", "{'command': \"%s\", %s}", command,
                             more_arguments);
}

static const char *
start (Fixture *f, const char *command)
{
  return mcp_test_json_string (run (f, command, "'background': true"), STRUCTURED ("job_id"));
}

static JsonNode *
read_page (Fixture *f, const char *id, gint64 offset, double wait)
{
  return mcp_test_peer_call (f->peer, "read_job",
                             "{'job_id': '%s', 'offset': %" G_GINT64_FORMAT ", 'wait_seconds': %g}",
                             id, offset, wait);
}

/* Returns the last page. */
static JsonNode *
read_all (Fixture *f, const char *id, GString *out, GString *err)
{
  for (gint64 offset = 0;;)
    {
      JsonNode *page = read_page (f, id, offset, 300);

      g_string_append (out, mcp_test_json_string (page, STRUCTURED ("stdout")));
      g_string_append (err, mcp_test_json_string (page, STRUCTURED ("stderr")));
      offset = mcp_test_json_int (page, STRUCTURED ("next_offset"));

      if (!json_node_get_boolean (mcp_test_json_find (page, STRUCTURED ("more"))))
        return page;
    }
}

static void
test_pages_join_up (Fixture *f, gconstpointer settings)
{
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GString) err = g_string_new (NULL);
  const char *id = start (f, "until [ -e go ]; do sleep 0.02; done;"
                             "for i in $(seq 500); do echo €𝄞$i; echo €𝄞$i >&2; done; exit 4");

  mcp_assert_json_includes (read_page (f, id, 0, 0.05), "result.structuredContent",
                            "{'status': 'running', 'stdout': '', 'next_offset': 0, 'more': true}");
  mcp_test_dir_write (f->dir, "go", "");
  mcp_assert_json_includes (read_all (f, id, out, err), "result.structuredContent",
                            "{'status': 'exited', 'running': false, 'exit_code': 4}");

  for (guint i = 1; i <= 500; i++)
    g_string_append_printf (expected, "€𝄞%u\n", i);
  g_assert_cmpstr (out->str, ==, expected->str);
  g_assert_cmpstr (err->str, ==, expected->str);

  mcp_assert_failure (read_page (f, id, 1000000, 0), "invalid_arguments");
}

static void
test_cut_output_can_be_paged (Fixture *f, gconstpointer settings)
{
  g_autoptr (GString) out = g_string_new (NULL);
  JsonNode *reply = run (f, "seq 5", "'background': false");
  const char *id = mcp_test_json_string (reply, STRUCTURED ("job_id"));

  mcp_assert_json_string (reply, STRUCTURED ("stdout"), "1\n[… 6 bytes left out …]\n5\n");
  mcp_assert_json_contains (reply, "result.content[0].text", id);
  read_all (f, id, out, out);
  g_assert_cmpstr (out->str, ==, "1\n2\n3\n4\n5\n");

  reply = mcp_assert_failure (run (f, "seq 3; sleep 300", "'timeout_seconds': 1"), "timeout");
  read_all (f, mcp_test_json_string (reply, "job_id"), g_string_truncate (out, 0), out);
  g_assert_cmpstr (out->str, ==, "1\n2\n3\n");
}

static void
test_spool_is_bounded (Fixture *f, gconstpointer settings)
{
  g_autoptr (GString) expected = g_string_new (NULL);
  const char *id = mcp_test_json_string (
      run (f, "yes € | head -n 100000 | tr -d '\\\\n'", "'background': false"),
      STRUCTURED ("job_id"));
  JsonNode *page = read_page (f, id, 0, 0);

  for (guint i = 0; i < 1024 / 3; i++)
    g_string_append (expected, "€");

  mcp_assert_json_includes (page, "result.structuredContent",
                            "{'truncated': true, 'offset': 298977, 'next_offset': 300000}");
  mcp_assert_json_string (page, STRUCTURED ("stdout"), expected->str);
  mcp_assert_json_contains (page, "result.content[0].text", "no longer kept");
}

static void
test_stop (Fixture *f, gconstpointer settings)
{
  const char *id = start (f, "echo listening; sleep 300 | cat");

  /* The answer comes when the output pauses, long before the wait is over. */
  mcp_assert_json_string (read_page (f, id, 0, 300), STRUCTURED ("stdout"), "listening\n");

  for (guint i = 0; i < 2; i++)
    mcp_assert_json_includes (mcp_test_peer_call (f->peer, "stop_job", "{'job_id': '%s'}", id),
                              "result.structuredContent", "{'status': 'stopped', 'signal': 15}");

  mcp_test_assert_no_children (mcp_test_peer_get_pid (f->peer));
  mcp_assert_json_string (read_page (f, id, 0, 0), STRUCTURED ("stdout"), "listening\n");
  mcp_assert_failure (mcp_test_peer_call (f->peer, "stop_job", "{'job_id': 'x'}"), "not_found");
}

static void
test_cancelled_read_spares_the_job (Fixture *f, gconstpointer settings)
{
  const char *id = start (f, "trap '' TERM; sleep 300");

  mcp_test_peer_cancel (
      f->peer,
      mcp_test_peer_send_call (f->peer, "read_job", "{'job_id': '%s', 'wait_seconds': 40}", id));
  mcp_assert_json_string (read_page (f, id, 0, 0.1), STRUCTURED ("status"), "running");
  mcp_test_peer_assert_quiet (f->peer);
}

static void
test_limits (Fixture *f, gconstpointer settings)
{
  const char *first = start (f, "sleep 300");
  const char *second;

  mcp_assert_json_contains (
      mcp_assert_failure (run (f, "true", "'background': true"), "overloaded"), "message",
      "max_jobs");
  mcp_test_peer_call (f->peer, "stop_job", "{'job_id': '%s'}", first);

  second = mcp_test_json_string (run (f, "sleep 300", "'background': true, 'timeout_seconds': 0.1"),
                                 STRUCTURED ("job_id"));
  mcp_assert_json_string (read_page (f, second, 0, 300), STRUCTURED ("status"), "timeout");
  mcp_assert_failure (read_page (f, first, 0, 0), "not_found");

  mcp_assert_failure (run (f, "true", "'background': true, 'cwd': 'missing'"), "not_found");
}

static void
test_deadline_and_expiry (Fixture *f, gconstpointer settings)
{
  const char *id = start (f, "sleep 300");

  mcp_test_assert_no_children (mcp_test_peer_get_pid (f->peer));
  MCP_TEST_WAIT_UNTIL (mcp_test_json_find (read_page (f, id, 0, 0), STRUCTURED ("error")) != NULL);
  mcp_assert_failure (read_page (f, id, 0, 0), "not_found");
}

static void
test_own_deadline (Fixture *f, gconstpointer settings)
{
  mcp_assert_json_string (run (f, "sleep 300", "'background': true, 'timeout_seconds': 200"),
                          STRUCTURED ("status"), "running");
  mcp_assert_json_contains (
      mcp_assert_failure (run (f, "true", "'background': true, 'timeout_seconds': 201"),
                          "invalid_arguments"),
      "message", "at most 200 (job_timeout)");
}

static void
test_id_is_random_throughout (Fixture *f, gconstpointer settings)
{
  const char *id = start (f, "true");

  g_assert_true (g_regex_match_simple ("^[0-9a-f]{32}$", id, 0, 0));
  g_assert_cmpstr (start (f, "true"), !=, id);
}

static void
test_end_with_their_manifest (Fixture *f, gconstpointer settings)
{
  const char *id = start (f, "sleep 300 | cat");

  mcp_test_dir_write_json (f->dir, "plugin.json",
                           "{'module': 'exec', 'settings': {'shell': true}}");
  mcp_test_assert_no_children (mcp_test_peer_get_pid (f->peer));
  mcp_assert_json_contains (mcp_assert_failure (read_page (f, id, 0, 0), "not_found"), "message",
                            "reloaded");
}

static JsonNode *
get_task (Fixture *f, const char *id)
{
  return mcp_test_peer_request (f->peer, "tasks/get", "{'taskId': '%s'}", id);
}

static JsonNode *
await_task (Fixture *f, const char *id)
{
  MCP_TEST_WAIT_UNTIL (
      !g_str_equal (mcp_test_json_string (get_task (f, id), "result.status"), "working"));
  return get_task (f, id);
}

static void
test_slow_call_becomes_a_task (Fixture *f, gconstpointer settings)
{
  const char *id;

  mcp_assert_json (run (f, "sleep 0.1", "'cwd': '.'"), STRUCTURED ("exit_code"), "0");
  mcp_test_peer_set_capabilities (f->peer, WITH_TASKS);

  id = mcp_test_json_string (
      run (f, "until [ -e go ]; do sleep 0.02; done; echo done", "'cwd': '.'"), "result.taskId");
  mcp_assert_json_string (get_task (f, id), "result.status", "working");
  mcp_test_dir_write (f->dir, "go", "");
  mcp_assert_json_string (await_task (f, id), "result.result.structuredContent.stdout", "done\n");

  id = mcp_test_json_string (run (f, "sleep 300", "'timeout_seconds': 1"), "result.taskId");
  mcp_assert_json_string (await_task (f, id), "result.result.structuredContent.error", "timeout");

  id = mcp_test_json_string (run (f, "sleep 300", "'cwd': '.'"), "result.taskId");
  mcp_test_peer_request (f->peer, "tasks/cancel", "{'taskId': '%s'}", id);
  mcp_test_assert_no_children (mcp_test_peer_get_pid (f->peer));
}

static void
test_no_task_after_end_of_input (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS, &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--allow-shell"),
                                           .stdio = MCP_TEST_STDIO_FILE });
  gint64 id;

  mcp_test_peer_set_capabilities (peer, WITH_TASKS);
  id = mcp_test_peer_send_call (peer, "run_command", "{'command': 'sleep 1.5; echo late'}");
  mcp_test_peer_finish (peer);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), STRUCTURED ("stdout"), "late\n");
}

static void
test_declared_background_tool (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (McpTestPeer) peer = mcp_test_serve_manifest (
      MCP_TEST_HANDSHAKE, dir, NULL,
      "{'module': 'exec', 'tools':"
      " {'build': {'description': 'Builds', 'argv': ['echo', 'built'], 'background': true}}}");
  JsonNode *reply = mcp_test_peer_call (peer, "build", "{}");

  read_all (&(Fixture){ dir, peer }, mcp_test_json_string (reply, STRUCTURED ("job_id")), out, out);
  g_assert_cmpstr (out->str, ==, "built\n");
  mcp_test_peer_finish (peer);
}

static void
test_results_name_the_prefixed_reader (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = mcp_test_serve_manifest (
      MCP_TEST_HANDSHAKE, dir, NULL,
      "{'module': 'exec', 'prefix': 'my_', 'settings': {'allow': ['seq'], 'max_lines': 1}, 'tools':"
      " {'wait': {'description': 'Waits', 'argv': ['sleep', '300'], 'background': true}}}");
  JsonNode *reply = mcp_test_peer_call (peer, "my_wait", "{}");

  mcp_assert_json_contains (reply, "result.content[0].text", " my_read_job ");
  reply = mcp_test_peer_call (peer, "my_read_job", "{'job_id': '%s'}",
                              mcp_test_json_string (reply, STRUCTURED ("job_id")));
  mcp_assert_json_contains (reply, "result.content[0].text", " my_read_job ");
  reply = mcp_test_peer_call (peer, "my_run_command", "{'command': 'seq 3'}");
  mcp_assert_json_contains (reply, "result.content[0].text", " my_read_job ");
  mcp_test_peer_finish (peer);
}

static void
test_isolated (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (McpTestPeer) peer = mcp_test_serve_manifest (
      revision, dir, NULL,
      "{'module': 'exec', 'isolate': true, 'settings': {'shell': true, 'task_after': 0}}");
  Fixture *f = &(Fixture){ dir, peer };

  mcp_assert_json_includes (
      run (f, "echo out; exit 3", "'cwd': '.'"), "result",
      "{'isError': true, 'structuredContent': {'stdout': 'out\\n', 'exit_code': 3}}");
  mcp_assert_json_includes (
      mcp_assert_failure (run (f, "echo so far; sleep 300", "'timeout_seconds': 1"), "timeout"), "",
      "{'stdout': 'so far\\n', 'timeout_seconds': 1}");

  read_all (f, start (f, "echo later"), out, out);
  g_assert_cmpstr (out->str, ==, "later\n");

  /* The parent of the shell is its guard, whose parent is the isolated server.
   * Neither it nor its job may be left. */
  start (f, "sleep 300 | cat");
  mcp_assert_failure (
      run (f, "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); sleep 300", "'cwd': '.'"),
      "plugin_crashed");
  start (f, "sleep 300 | cat");

  if (mcp_test_is_stateless (revision))
    {
      const char *id;

      mcp_test_peer_set_capabilities (peer, WITH_TASKS);
      id = mcp_test_json_string (run (f, "until [ -e go ]; do sleep 0.02; done", "'cwd': '.'"),
                                 "result.taskId");
      mcp_test_dir_write (dir, "go", "");
      mcp_assert_json (await_task (f, id), "result.result.structuredContent.exit_code", "0");
    }

  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

#define ADD(name, func, settings) \
  g_test_add ("/exec/jobs/" name, Fixture, settings, set_up, func, tear_down)
  ADD ("pages-join-up", test_pages_join_up, "'max_bytes': 257");
  ADD ("cut-output-can-be-paged", test_cut_output_can_be_paged, "'max_lines': 2");
  ADD ("spool-is-bounded", test_spool_is_bounded, "'max_spool_bytes': 1024");
  ADD ("stop", test_stop, "'jobs': true");
  ADD ("cancelled-read-spares-the-job", test_cancelled_read_spares_the_job, "'kill_timeout': 0.1");
  ADD ("limits", test_limits, "'max_jobs': 1");
  ADD ("deadline-and-expiry", test_deadline_and_expiry, "'job_timeout': 0.1, 'job_expiry': 0.0001");
  ADD ("own-deadline/longer", test_own_deadline, "'job_timeout': 200, 'max_timeout': 100");
  ADD ("own-deadline/shorter", test_own_deadline, "'job_timeout': 200, 'max_timeout': 300");
  ADD ("id-is-random-throughout", test_id_is_random_throughout, "'jobs': true");
  ADD ("end-with-their-manifest", test_end_with_their_manifest, "'jobs': true");
  ADD ("slow-call-becomes-a-task", test_slow_call_becomes_a_task, "'task_after': 0");
  g_test_add_func ("/exec/jobs/no-task-after-end-of-input", test_no_task_after_end_of_input);
  g_test_add_func ("/exec/jobs/declared-background-tool", test_declared_background_tool);
  g_test_add_func ("/exec/jobs/results-name-the-prefixed-reader",
                   test_results_name_the_prefixed_reader);
  mcp_test_add_eras ("/exec/jobs/isolated", test_isolated);

  return g_test_run ();
}
