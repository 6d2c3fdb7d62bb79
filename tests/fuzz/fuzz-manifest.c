/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a manifest or a host's file, and starts nothing that it names. */

#include "fuzz.h"
#include "plugin/manifest/mcp-host-file-private.h"

static void
examine (McpManifest *manifest, GError **error)
{
  g_assert_true (*error == NULL || g_utf8_validate ((*error)->message, -1, NULL));
  g_clear_error (error);

  if (manifest != NULL)
    {
      mcp_manifest_wants_tool (manifest, "some_tool", FALSE);
      mcp_manifest_unref (manifest);
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (McpManifestFile) file = mcp_manifest_file_parse ("/plugins/fuzz.json", text, NULL);
  g_autoptr (McpFileStamps) stamps = mcp_file_stamps_new ();
  const McpManifestOrigin origin = { "/plugins", stamps };
  g_autoptr (GError) error = NULL;

  if (file == NULL)
    return 0;

  if (mcp_host_file_get_servers (file) == NULL)
    examine (mcp_manifest_new (file, "fuzz", mcp_manifest_file_get_root (file), &origin, &error),
             &error);

  MCP_JSON_FOREACH (server, mcp_host_file_get_servers (file))
    examine (mcp_host_file_create_manifest (file, server, TRUE, "/", stamps, &error), &error);
  return 0;
}
