/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For the tests of a shipped module, which are compiled with SERVER as the path of the server
 * and SOURCE_ROOT as that of the checkout. */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

/* The member @path of a tool call's structured content. */
#define STRUCTURED(path) "result.structuredContent." path

/* A server that has loaded @manifest, saved as plugin.json in @dir, and has shaken hands. */
static inline McpTestPeer *
mcp_test_serve_manifest (const char *revision,
                         const char *dir,
                         const char *const *env,
                         const char *manifest)
{
  McpTestSpawn options = {
    .argv = MCP_TEST_STRV (SERVER, "--plugin",
                           mcp_test_dir_write_json (dir, "plugin.json", "%s", manifest)),
    .env = env,
  };
  McpTestPeer *peer = mcp_test_peer_spawn_full (revision, &options);

  mcp_test_peer_handshake (peer);
  return peer;
}

/* A server that has loaded data/manifests/@name. */
static inline McpTestPeer *
mcp_test_serve_sample (const char *name, const char *const *env)
{
  g_autofree char *path = g_build_filename (SOURCE_ROOT, "data", "manifests", name, NULL);

  return mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", path), .env = env });
}

/* Asserts that --check fails for @manifest, and says @problem. */
static inline void
mcp_test_assert_manifest_problem (const char *dir, const char *manifest, const char *problem)
{
  const char *path = mcp_test_dir_write_json (dir, "faulty.json", "%s", manifest);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_autofree char *all = NULL;
  int status =
      mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin", path), NULL, NULL, &out, &err);

  all = g_strconcat (out, err, NULL);
  mcp_assert_contains (all, problem);
  g_assert_cmpint (status, ==, 1);
}

G_END_DECLS
