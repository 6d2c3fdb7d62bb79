/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-state-file-private.h"

#include <glib/gi18n-lib.h>

#include "json/mcp-json-node.h"
#include "json/mcp-json.h"

JsonObject *
mcp_state_file_read (const char *path, gint64 version, GError **error)
{
  g_autoptr (JsonNode) root = NULL;
  g_autofree char *text = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return json_object_new ();
  if (!g_file_get_contents (path, &text, NULL, error))
    return NULL;

  root = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_RELAXED, error);
  if (root == NULL)
    g_prefix_error (error, "%s: ", path);
  else if (mcp_json_object_get_int (mcp_json_node_get_object (root), "version", 0) != version)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("%s is in a format that this release does not know"), path);
  else
    return json_node_dup_object (root);

  return NULL;
}

gboolean
mcp_state_file_write (const char *path, gint64 version, JsonObject *object, GError **error)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = NULL;

  json_object_set_int_member (object, "version", version);
  text = mcp_json_to_string (root, TRUE);

  /* If this fails, the write says why. */
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
