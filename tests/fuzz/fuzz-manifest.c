/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a manifest or a host's file, and starts nothing that it names. */

#include "fuzz.h"
#include "plugin/mcp-manifest-private.h"

static void
examine (McpManifest *manifest, GError **error)
{
  g_assert_true (*error == NULL || g_utf8_validate ((*error)->message, -1, NULL));
  g_clear_error (error);

  if (manifest != NULL)
    {
      mcp_manifest_wants_tool (manifest, "some_tool");
      mcp_manifest_unref (manifest);
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (McpManifestFile) file = mcp_manifest_file_parse ("/plugins/fuzz.json", text, NULL);
  g_autoptr (GError) error = NULL;

  if (file == NULL)
    return 0;

  if (mcp_manifest_get_servers (file) == NULL)
    examine (
        mcp_manifest_new (file, "fuzz", mcp_json_document_get_root (file->document), NULL, &error),
        &error);

  MCP_JSON_FOREACH (server, mcp_manifest_get_servers (file))
    examine (mcp_manifest_new_for_server (file, server, &error), &error);
  return 0;
}
