/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define UPDATED "notifications/resources/updated"

static void
set_up_era (Fixture *f, gconstpointer revision)
{
  set_up_full (f, revision, "'writable': true, 'max_file_bytes': 100");
}

static char *
make_uri (Fixture *f, const char *name)
{
  return g_strconcat ("file://", f->dir, "/my%20root", name, NULL);
}

static JsonNode *
read_resource (Fixture *f, const char *name)
{
  g_autofree char *uri = make_uri (f, name);

  return mcp_test_peer_request (f->peer, "resources/read", "{'uri': '%s'}", uri);
}

static void
test_read (Fixture *f, gconstpointer revision)
{
  g_autofree char *root = make_uri (f, "");
  g_autofree char *large = g_strnfill (101, 'x');
  const char *not_found = g_str_equal (revision, MCP_TEST_STATELESS) ? "-32602" : "-32002";

  mcp_test_dir_write (f->root, "sub/a b", "\xff\x01");
  mcp_test_dir_write (f->root, "large", large);

  mcp_assert_json_string (mcp_test_peer_request (f->peer, "resources/list", NULL),
                          "result.resources[0].uri", root);
  mcp_assert_json_contains (mcp_test_peer_request (f->peer, "resources/templates/list", NULL),
                            "result.resourceTemplates[0].uriTemplate", "/{+path}");

  mcp_assert_json_contains (read_resource (f, ""), "result.contents[0].text", "/note.txt\r\n");
  mcp_assert_json_contains (read_resource (f, "/sub"), "result.contents[0].text", "/sub/a%20b\r\n");
  mcp_assert_json_includes (read_resource (f, "/note.txt"), "result.contents[0]",
                            "{'text': 'one\\ntwo\\nthree\\n', 'mimeType': 'text/plain'}");
  mcp_assert_json_string (read_resource (f, "/sub/a%20b"), "result.contents[0].blob", "/wE=");

  mcp_assert_json (read_resource (f, "/missing"), "error.code", not_found);
  mcp_assert_json (read_resource (f, "-private/key"), "error.code", not_found);
  mcp_assert_json_contains (read_resource (f, "/%2e%2e/plugin.json"), "error.message", "outside");
  mcp_assert_json_contains (read_resource (f, "/large"), "error.message", "max_file_bytes");
}

static void
subscribe (Fixture *f, const char *revision, const char *uri)
{
  g_autofree char *filter = g_strdup_printf ("{'resourceSubscriptions': ['%s']}", uri);

  if (g_str_equal (revision, MCP_TEST_STATELESS))
    mcp_test_peer_listen (f->peer, filter);
  else
    mcp_test_peer_request (f->peer, "resources/subscribe", "{'uri': '%s'}", uri);
}

static void
test_subscribe (Fixture *f, gconstpointer revision)
{
  g_autofree char *outside = make_uri (f, "/link");
  g_autofree char *note = make_uri (f, "/note.txt");

  make_link (f, "link", "../my root-private/key");
  subscribe (f, revision, outside);
  subscribe (f, revision, note);

  /* Events keep their order, so one for the file outside would come first. */
  mcp_test_dir_write (f->dir, "my root-private/key", "changed");
  write_text (f, "note.txt", "changed");
  mcp_assert_json_string (mcp_test_peer_wait_method (f->peer, UPDATED), "params.uri", note);
}

static void
test_subscribe_to_folder (Fixture *f, gconstpointer revision)
{
  g_autofree char *root = make_uri (f, "");

  subscribe (f, revision, root);
  g_assert_no_errno (unlink (mcp_test_dir_path (f->root, "note.txt")));
  mcp_assert_json_string (mcp_test_peer_wait_method (f->peer, UPDATED), "params.uri", root);
}

static void
test_subscribe_to_what_comes_later (Fixture *f, gconstpointer revision)
{
  g_autofree char *uri = make_uri (f, "/new/deep/file");
  const char *texts[] = { "first", "second" };

  subscribe (f, revision, uri);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      mcp_test_dir_write (f->root, "new/deep/file", texts[i]);
      mcp_assert_json_string (mcp_test_peer_wait_method (f->peer, UPDATED), "params.uri", uri);

      /* Until it is quiet, so that the next notification is for the next change. */
      do
        mcp_test_run_for (0.3);
      while (mcp_test_peer_take_method (f->peer, UPDATED) != NULL);
    }
}

static void
test_subscription_survives_reload (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *uri = g_filename_to_uri (mcp_test_dir_write (dir, "root/a", ""), NULL, NULL);
  const char *manifest = "{'module': 'files', 'settings': {'roots': ['../root'], 'writable': ";

  mcp_test_dir_write_json (dir, "plugins/files.json", "%s false}}", manifest);
  peer = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, SERVER, "--plugin-dir",
                              mcp_test_dir_path (dir, "plugins"), NULL);
  mcp_test_peer_handshake (peer);
  mcp_test_peer_request (peer, "tools/list", NULL);
  mcp_test_peer_request (peer, "resources/subscribe", "{'uri': '%s'}", uri);

  mcp_test_dir_write_json (dir, "plugins/files.json", "%s true}}", manifest);
  while (mcp_test_json_find (
             mcp_test_peer_call (peer, "write_file", "{'path': 'a', 'content': 'changed'}"),
             "error") != NULL)
    mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");

  mcp_assert_json_string (mcp_test_peer_wait_method (peer, UPDATED), "params.uri", uri);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

#define ADD_ERA(name, func, revision) \
  g_test_add ("/files/resources/" name, Fixture, revision, set_up_era, func, tear_down)
  ADD_ERA ("read/handshake", test_read, MCP_TEST_HANDSHAKE);
  ADD_ERA ("read/stateless", test_read, MCP_TEST_STATELESS);
  ADD_ERA ("subscribe/handshake", test_subscribe, MCP_TEST_HANDSHAKE);
  ADD_ERA ("subscribe/stateless", test_subscribe, MCP_TEST_STATELESS);
  ADD_ERA ("subscribe/folder", test_subscribe_to_folder, MCP_TEST_HANDSHAKE);
  ADD_ERA ("subscribe/later", test_subscribe_to_what_comes_later, MCP_TEST_HANDSHAKE);
  g_test_add_func ("/files/resources/subscribe/survives-reload", test_subscription_survives_reload);

  return g_test_run ();
}
