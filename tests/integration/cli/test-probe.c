/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-test.h"

typedef struct
{
  const char *fault;  /* of faulty_server.py */
  gboolean with_tool; /* otherwise the checks that need one are skipped */
  const char *checks; /* those that must fail */
  const char *cause;  /* a part of the first one's detail */
} Case;

static const Case cases[] = {
  { "none", TRUE, "" },
  { "calls-nothing", FALSE, "" },
  { "blocks", TRUE, "starvation cancellation", "blocks the loop" },
  { "ignores-cancellation", TRUE, "cancellation", "ignored" },
  { "loses-replies", TRUE, "end_of_input", "1 of 20 replies were lost" },
  { "ignores-garbage", FALSE, "malformed_line", "dropped" },
  { "dies-on-garbage", FALSE, "malformed_line", "status 1 (json.decoder.JSONDecodeError" },
  { "ignores-invalid", FALSE, "invalid_request", "dropped" },
  { "noisy", FALSE, "noise", "Listening" },
  { "stays", FALSE, "exit", "still ran" },
  { "leaves-child", FALSE, "processes", "python" },
};

static void
test_fault (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *marker = g_uuid_string_random ();
  int status = c->checks[0] != '\0';
  const char *timeout = g_str_equal (c->fault, "stays") ? "--timeout=5" : "--timeout=20";
  const CliOutput *output =
      c->with_tool
          ? cli_run (status, "probe", "--json", timeout, "slow", "seconds=1.2", "--", FAULTY_SERVER,
                     c->fault, marker)
          : cli_run (status, "probe", "--json", timeout, "--", FAULTY_SERVER, c->fault, marker);
  g_autoptr (JsonNode) report = mcp_test_json_parse (output->out);
  JsonArray *rows = json_node_get_array (mcp_test_json_find (report, "checks"));
  g_autoptr (GString) failed = g_string_new (NULL);

  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonNode *row = json_array_get_element (rows, i);

      if (!g_str_equal (mcp_test_json_string (row, "verdict"), "fault"))
        continue;

      if (failed->len == 0)
        mcp_assert_json_contains (row, "detail", c->cause);
      g_string_append_printf (failed, "%s%s", failed->len > 0 ? " " : "",
                              mcp_test_json_string (row, "check"));
    }

  g_assert_cmpstr (failed->str, ==, c->checks);
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
}

static void
test_our_server (const char *revision)
{
  const char *out = cli_run (0, "probe", "sleep", "ms=1200", "--protocol-version", revision, "--",
                             SERVER, "--plugin", "diagnostics")
                        ->out;

  mcp_assert_contains (out, "8 passed, 0 failed, 0 skipped");
  mcp_assert_contains (out, revision);
}

static void
test_quick_tool_is_skipped (void)
{
  mcp_assert_contains (
      cli_run (0, "probe", "echo", "text=x", "--", SERVER, "--plugin", "diagnostics")->out,
      "0 failed, 2 skipped");
}

static void
test_cannot_probe (void)
{
  cli_run (2, "probe");
  mcp_assert_contains (cli_run (2, "probe", "absent", "--", FIXTURE)->err, "absent");
  cli_run (3, "probe", "--", "false");
  cli_run (4, "probe", "--timeout", "0.2", "--", "sh", "-c", "cat >/dev/null; true");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/probe/fault/", cases[i].fault, NULL);

      g_test_add_data_func (path, &cases[i], test_fault);
    }

  mcp_test_add_eras ("/probe/our-server", test_our_server);
  g_test_add_func ("/probe/quick-tool-is-skipped", test_quick_tool_is_skipped);
  g_test_add_func ("/probe/cannot-probe", test_cannot_probe);

  return g_test_run ();
}
