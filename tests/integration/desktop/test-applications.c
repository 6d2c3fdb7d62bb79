/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

/* Nothing connects to it. */
#define WITH_DISPLAY "WAYLAND_DISPLAY=unused"

static const char manifest[] = "{'module': 'desktop', 'settings': {'allow': ['applications'],"
                               " 'uri_schemes': ['https', 'file', 'gopher']}}";

static void
add_entry (const char *id, const char *program, const char *more)
{
  g_autofree char *name = g_strdup_printf ("data/applications/%s.desktop", id);
  g_autofree char *text =
      g_strdup_printf ("[Desktop Entry]\nType=Application\nExec=\"%s\" %%u\n%s", program, more);

  mcp_test_dir_write (session_get_home (), name, text);
}

/* The viewer notes its process, its argument and any secret that it was given, and stays. */
static McpTestPeer *
serve (const char *display)
{
  const char *home = session_get_home ();
  const char *viewer = mcp_test_dir_write_script (
      home, "viewer",
      "#!/bin/sh\necho noise; echo noise >&2\nprintf '%s %s' $$ \"$1$API_TOKEN\" >~/new\n"
      "mv ~/new ~/started\nexec sleep 60\n");

  add_entry ("viewer", viewer,
             "Name=Zébra Viewer\nComment=Shows stripes\n"
             "MimeType=x-scheme-handler/https;text/plain;\n");
  add_entry ("helper", viewer, "Name=Zebra Helper\nNoDisplay=true\n");
  add_entry ("org.example.OnBus", viewer, "Name=On the bus\nDBusActivatable=true\n");
  mcp_test_dir_write (home, "config/mimeapps.list",
                      "[Default Applications]\nx-scheme-handler/https=viewer.desktop\n"
                      "text/plain=viewer.desktop\n");
  return session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV ("API_TOKEN=hunter2", display), manifest);
}

static GPid
wait_for_viewer (const char *argument)
{
  g_autofree char *note = NULL;
  char *rest;
  GPid pid;

  MCP_TEST_WAIT_UNTIL ((note = mcp_test_dir_read (session_get_home (), "started")) != NULL);
  g_remove (mcp_test_dir_path (session_get_home (), "started"));
  pid = (GPid) g_ascii_strtoll (note, &rest, 10);
  g_assert_cmpint (pid, >, 1);
  g_assert_cmpstr (rest + 1, ==, argument);
  return pid;
}

static void
test_list (void)
{
  g_autoptr (McpTestPeer) peer = serve (NULL);

  mcp_assert_json (mcp_test_peer_call (peer, "list_applications", "{'query': 'zebra'}"),
                   "result.structuredContent.applications",
                   "[{'id': 'viewer.desktop', 'name': 'Zébra Viewer',"
                   "  'description': 'Shows stripes'}]");
  mcp_test_peer_finish (peer);
}

static void
test_launched_is_independent (void)
{
  g_autoptr (McpTestPeer) peer = serve (WITH_DISPLAY);
  GPid pid;

  mcp_assert_json_string (mcp_test_peer_call (peer, "launch_application", "{'id': 'viewer'}"),
                          "result.content[0].text", "Started viewer.desktop");
  pid = wait_for_viewer ("");

  mcp_test_assert_fds_at_most (pid, 3);
  for (int fd = 0; fd < 3; fd++)
    {
      g_autofree char *link = g_strdup_printf ("/proc/%d/fd/%d", pid, fd);
      g_autofree char *target = g_file_read_link (link, NULL);

      g_assert_cmpstr (target, ==, "/dev/null");
    }
  g_assert_cmpint (getsid (pid), ==, pid);
  mcp_test_assert_no_children (mcp_test_peer_get_pid (peer));

  mcp_test_peer_close_input (peer);
  mcp_test_peer_wait_output_end (peer);
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 0);
  g_assert_true (mcp_test_process_is_running (pid));

  kill (pid, SIGTERM);
  mcp_test_assert_process_ends (pid);
}

static void
test_open_uri (void)
{
  g_autoptr (McpTestPeer) peer = serve (WITH_DISPLAY);
  const char *file = mcp_test_dir_write (session_get_home (), "note.txt", "text\n");

  mcp_test_peer_call (peer, "open_uri", "{'uri': 'https://host.invalid/$(id); x'}");
  kill (wait_for_viewer ("https://host.invalid/$(id); x"), SIGTERM);
  mcp_test_peer_call (peer, "open_uri", "{'uri': 'file://%s'}", file);
  kill (wait_for_viewer (file), SIGTERM);

  mcp_assert_failure (mcp_test_peer_call (peer, "open_uri", "{'uri': 'mailto:a'}"), "denied");
  mcp_assert_failure (mcp_test_peer_call (peer, "open_uri", "{'uri': 'gopher:a'}"), "not_found");
  mcp_assert_failure (mcp_test_peer_call (peer, "open_uri", "{'uri': '--help'}"),
                      "invalid_arguments");
  mcp_test_peer_finish (peer);
}

static void
test_on_the_bus (void)
{
  g_autoptr (McpTestPeer) peer = serve (NULL);
  g_autoptr (Service) app = NULL;
  g_autoptr (GVariant) view = NULL;
  g_autofree char *text = NULL;

  mcp_assert_failure (
      mcp_test_peer_call (peer, "launch_application", "{'id': 'org.example.OnBus'}"), "not_found");

  app = service_start ("org.example.OnBus",
                       MCP_TEST_STRV (FIXTURE_APP, "org.example.OnBus", "never"), NULL);
  mcp_assert_json_contains (
      mcp_test_peer_call (peer, "launch_application", "{'id': 'org.example.OnBus.desktop'}"),
      "result.content[0].text", "Started");

  view = session_call ("org.example.OnBus", "/org/example/OnBus", "org.gtk.Actions", "Describe",
                       "('view',)");
  text = g_variant_print (view, FALSE);
  mcp_assert_contains (text, "activated");
  mcp_test_peer_finish (peer);
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "viewer", "neither DISPLAY nor WAYLAND_DISPLAY" },
    { "helper", "No application" },
    { "/bin/true", "No application" },
    { "", "No application" },
  };
  g_autoptr (McpTestPeer) peer = serve (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    mcp_assert_json_contains (mcp_assert_failure (mcp_test_peer_call (peer, "launch_application",
                                                                      "{'id': '%s'}", cases[i][0]),
                                                  "not_found"),
                              "message", cases[i][1]);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/applications/list", test_list);
  g_test_add_func ("/applications/launched-is-independent", test_launched_is_independent);
  g_test_add_func ("/applications/open-uri", test_open_uri);
  g_test_add_func ("/applications/on-the-bus", test_on_the_bus);
  g_test_add_func ("/applications/refusals", test_refusals);

  return session_run_tests ();
}
