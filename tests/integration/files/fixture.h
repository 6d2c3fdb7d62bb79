/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test-module.h"

#include <unistd.h>

/* A server whose roots are "my root" and "second", beside a folder "my root-private". */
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

  f->dir = mcp_test_dir_new ();
  f->root = mcp_test_dir_path (f->dir, "my root");
  mcp_test_dir_write (f->root, "note.txt", "one\ntwo\nthree\n");
  mcp_test_dir_write (f->dir, "second/other", "other");
  mcp_test_dir_write (f->dir, "my root-private/key", "secret");
  f->peer = mcp_test_serve_manifest (revision, f->dir, NULL, manifest);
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

#define ADD(name, func, settings) \
  g_test_add ("/files/" name, Fixture, settings, set_up, func, tear_down)
