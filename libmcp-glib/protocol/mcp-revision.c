/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-revision-private.h"

#include "json/mcp-json-writer-private.h"

static const char *const names[] = {
  [MCP_REVISION_2024_11_05] = "2024-11-05", [MCP_REVISION_2025_03_26] = "2025-03-26",
  [MCP_REVISION_2025_06_18] = "2025-06-18", [MCP_REVISION_2025_11_25] = "2025-11-25",
  [MCP_REVISION_2026_07_28] = "2026-07-28",
};

McpRevision
mcp_revision_from_string (const char *name)
{
  McpRevision revision = MCP_REVISION_LATEST;

  while (revision != MCP_REVISION_NONE && g_strcmp0 (name, names[revision]) != 0)
    revision--;
  return revision;
}

const char *
mcp_revision_to_string (McpRevision revision)
{
  return names[revision];
}

void
mcp_revision_write_all (McpRevisionTrait trait, GString *out)
{
  mcp_json_begin_array (out, NULL);
  for (McpRevision revision = MCP_REVISION_LATEST; revision != MCP_REVISION_NONE; revision--)
    if (mcp_revision_has (revision, trait))
      mcp_json_add_string (out, NULL, names[revision]);
  mcp_json_end_array (out);
}
