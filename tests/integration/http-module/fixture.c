/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "fixture.h"

static void
set_up (Fixture *f, gconstpointer data)
{
  f->dir = mcp_test_dir_new ();
  f->api = mcp_test_upstream_new ();
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  if (f->peer != NULL)
    {
      mcp_test_peer_finish (f->peer);
      g_assert_null (strstr (mcp_test_peer_get_stderr (f->peer), TOKEN));
      mcp_test_peer_free (f->peer);
    }

  mcp_test_upstream_free (f->api);
  mcp_test_dir_free (f->dir);
}

void
fixture_add (const char *path, FixtureFunc func, gconstpointer data)
{
  g_test_add (path, Fixture, data, set_up, func, tear_down);
}

static GStrv
make_environment (Fixture *f)
{
  g_autofree char *text = g_strdup_printf (
      "API=%s\nAPI_HOST=127.0.0.1:%u\nXDG_STATE_HOME=%s\nTOKEN=" TOKEN "\nG_MESSAGES_DEBUG=all",
      mcp_test_upstream_get_url (f->api, ""), mcp_test_upstream_get_port (f->api), f->dir);

  return g_strsplit (text, "\n", -1);
}

void
fixture_serve (Fixture *f, const char *revision, const char *manifest)
{
  const char *path = mcp_test_dir_write_json (f->dir, "api.json", "%s", manifest);
  g_auto (GStrv) env = make_environment (f);
  McpTestSpawn options = {
    .argv = MCP_TEST_STRV (SERVER, "--plugin", path, "--plugin", "diagnostics"),
    .env = (const char *const *) env,
  };

  f->peer = mcp_test_peer_spawn_full (revision, &options);
  mcp_test_peer_handshake (f->peer);
}

int
fixture_check (Fixture *f, const char *manifest, char **output)
{
  const char *path = mcp_test_dir_write_json (f->dir, "api.json", "%s", manifest);
  g_auto (GStrv) env = make_environment (f);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status = mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin", path),
                             (const char *const *) env, NULL, &out, &err);

  *output = g_strconcat (out, err, NULL);
  g_assert_null (strstr (*output, TOKEN));
  return status;
}

const char *
fixture_get_request (Fixture *f)
{
  return mcp_test_upstream_get_request (f->api, mcp_test_upstream_count_requests (f->api) - 1);
}

const char *
fixture_get_body (Fixture *f)
{
  return strstr (fixture_get_request (f), "\r\n\r\n") + strlen ("\r\n\r\n");
}
