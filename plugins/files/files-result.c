/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-result.h"

void
files_answer (McpRequest *request, const char *text, JsonObject *structured)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), structured);
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  mcp_result_add_text (result, valid);
  mcp_result_set_structured (result, node);
  mcp_request_return_result (request, result);
}

void
files_set_text (JsonObject *object, const char *key, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid (bytes, -1);

  json_object_set_string_member (object, key, valid);
}

/* An apostrophe is escaped too, because a URI template cannot hold one. */
char *
files_make_uri (const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/!$&()*+,:=@", FALSE);

  return g_strconcat ("file://", escaped, NULL);
}

char *
files_guess_type (const char *path, const GString *data, const char *fallback)
{
  g_autofree char *type = g_content_type_guess (path, (const guchar *) data->str, data->len, NULL);

  return data->len == 0 || g_content_type_is_unknown (type) ? g_strdup (fallback)
                                                            : g_content_type_get_mime_type (type);
}

McpContent *
files_make_blob (const char *uri, const char *path, const GString *data)
{
  g_autofree char *type = files_guess_type (path, data, "application/octet-stream");
  g_autoptr (GBytes) bytes = g_bytes_new (data->str, data->len);

  return mcp_content_new_blob_resource (uri, type, bytes);
}
