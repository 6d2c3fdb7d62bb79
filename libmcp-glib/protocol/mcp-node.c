/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"

#include "json/mcp-json-writer-private.h"

JsonNode *
mcp_node_copy (JsonNode *node)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_new_from_node (node);

  return mcp_json_to_node (mcp_json_document_get_root (document));
}

JsonNode *
mcp_node_parse (const char *text, GError **error)
{
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_NONE, 0, error);
  const McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;

  if (root == NULL || !mcp_json_refuse_flaws (document, root, MCP_JSON_FLAW_NUL, error))
    return NULL;

  return mcp_json_to_node (root);
}

JsonNode *
mcp_node_new_from_output (const GString *text)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse (
      text->str, text->len, MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH, NULL);

  /* It is valid JSON, so it can only have been too deep. */
  if (document == NULL)
    return mcp_json_parse ("{}", -1, NULL);

  return mcp_json_to_node (mcp_json_document_get_root (document));
}

JsonNode *
mcp_object_to_node (JsonObject *object)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_object_write (object, text);
  return mcp_node_new_from_output (text);
}

JsonObject *
mcp_object_copy (JsonObject *object)
{
  g_autoptr (JsonNode) node = mcp_object_to_node (object);

  return json_node_dup_object (node);
}

JsonObject *
mcp_object_new_from_value (const McpJson *object)
{
  g_autoptr (JsonNode) node = mcp_json_to_node (object);

  return json_node_dup_object (node);
}

/* Takes no reference, which would not be atomic, so several threads can write one object. */
void
mcp_object_write_renamed (JsonObject *object, const char *name, GString *out)
{
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  mcp_json_begin_object (out, NULL);
  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (name != NULL && g_str_equal (key, "name"))
      mcp_json_add_string (out, key, name);
    else
      mcp_json_add_node (out, key, value);
  mcp_json_end_object (out);
}

void
mcp_object_write (JsonObject *object, GString *out)
{
  mcp_object_write_renamed (object, NULL, out);
}

gboolean
mcp_object_has_boolean (JsonObject *object, const char *key, gboolean value)
{
  JsonNode *node = mcp_json_object_get (object, key);

  return node != NULL && json_node_get_value_type (node) == G_TYPE_BOOLEAN &&
         json_node_get_boolean (node) == value;
}

void
mcp_object_set_string (JsonObject *object, const char *key, const char *value)
{
  if (value != NULL)
    json_object_set_string_member (object, key, value);
  else
    json_object_remove_member (object, key);
}

JsonObject *
mcp_object_ensure_object (JsonObject *object, const char *key)
{
  if (mcp_json_object_get_object (object, key) == NULL)
    json_object_set_object_member (object, key, json_object_new ());

  return json_object_get_object_member (object, key);
}

JsonArray *
mcp_object_ensure_array (JsonObject *object, const char *key)
{
  if (mcp_json_object_get_array (object, key) == NULL)
    json_object_set_array_member (object, key, json_array_new ());

  return json_object_get_array_member (object, key);
}

gboolean
mcp_set_invalid_data (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, args));
  va_end (args);

  return FALSE;
}
