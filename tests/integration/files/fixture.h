/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test-module.h"

#include <sys/stat.h>
#include <unistd.h>

/* A server whose roots are "my root" and "second", beside a folder "my root-private". All are in
 * its home folder. */
typedef struct
{
  McpTestDir *dir;
  const char *root;
  McpTestPeer *peer;
} Fixture;

static inline void
set_up_full (Fixture *f, const char *revision, const char *settings)
{
  g_autofree char *manifest = g_strdup_printf (
      "{'module': 'files', 'settings': {'roots': ['my root', 'second'], %s}}", settings);
  g_autofree char *home = NULL;

  f->dir = mcp_test_dir_new ();
  f->root = mcp_test_dir_path (f->dir, "my root");
  mcp_test_dir_write (f->root, "note.txt", "one\ntwo\nthree\n");
  mcp_test_dir_write (f->dir, "second/other", "other");
  mcp_test_dir_write (f->dir, "my root-private/key", "secret");
  home = g_strconcat ("HOME=", f->dir, NULL);
  f->peer = mcp_test_serve_manifest (revision, f->dir,
                                     MCP_TEST_STRV (home, "XDG_DATA_HOME", "LC_ALL"), manifest);
}

static inline void
set_up (Fixture *f, gconstpointer settings)
{
  set_up_full (f, MCP_TEST_STATELESS, settings);
}

static inline void
tear_down (Fixture *f, gconstpointer data)
{
  mcp_test_peer_finish (f->peer);
  mcp_test_peer_free (f->peer);
  mcp_test_dir_free (f->dir);
}

static inline void
make_link (Fixture *f, const char *name, const char *target)
{
  g_assert_no_errno (symlink (target, mcp_test_dir_path (f->root, name)));
}

static inline JsonNode *
call_on (Fixture *f, const char *tool, const char *path)
{
  return mcp_test_peer_call (f->peer, tool, "{'path': '%s'}", path);
}

static inline JsonNode *
write_text (Fixture *f, const char *path, const char *content)
{
  return mcp_test_peer_call (f->peer, "write_file", "{'path': '%s', 'content': '%s'}", path,
                             content);
}

static inline void
assert_holds (const char *dir, const char *name, const char *expected)
{
  g_autofree char *contents = mcp_test_dir_read (dir, name);

  g_assert_cmpstr (contents, ==, expected);
}

static inline void
write_encoded (Fixture *f, const char *name, const char *text, const char *encoding)
{
  gsize size;
  g_autofree char *data = g_convert (text, -1, encoding, "UTF-8", NULL, &size, NULL);

  g_assert_true (
      g_file_set_contents (mcp_test_dir_path (f->root, name), data, (gssize) size, NULL));
}

static inline gboolean
exists (const char *dir, const char *name)
{
  struct stat info;

  return lstat (mcp_test_dir_path (dir, name), &info) == 0;
}

static inline JsonNode *
move (Fixture *f, const char *source, const char *destination)
{
  return mcp_test_peer_call (f->peer, "move_file", "{'source': '%s', 'destination': '%s'}", source,
                             destination);
}

/* @expected has the root left out of each path. */
static inline void
assert_finds (Fixture *f, const char *arguments, const char *expected)
{
  JsonNode *reply = mcp_test_peer_call (f->peer, "search_files", "{%s}", arguments);
  g_autoptr (GString) text = g_string_new (mcp_test_json_string (reply, "result.content[0].text"));

  g_string_replace (text, f->root, "", 0);
  g_assert_cmpstr (text->str, ==, expected);
}

#define assert_refused(reply, kind, text) \
  mcp_assert_json_contains (mcp_assert_failure (reply, kind), "message", text)

#define WRITABLE "'writable': true"

#define ADD(name, func, settings) \
  g_test_add ("/files/" name, Fixture, settings, set_up, func, tear_down)
