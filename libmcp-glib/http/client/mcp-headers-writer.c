/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-headers-writer-private.h"

#include "protocol/mcp-tool-private.h"

#define BASE64_PREFIX "=?base64?"
#define BASE64_SUFFIX "?="

static gboolean
is_plain (const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (!g_ascii_isprint (text[i]))
      return FALSE;

  if (length > 0 && (text[0] == ' ' || text[length - 1] == ' '))
    return FALSE;
  return !g_str_has_prefix (text, BASE64_PREFIX) || !g_str_has_suffix (text, BASE64_SUFFIX);
}

static void
add_encoded (SoupMessageHeaders *headers, const char *name, const char *text, gsize length)
{
  g_autofree char *base64 = NULL;
  g_autofree char *wrapped = NULL;

  if (!is_plain (text, length))
    {
      base64 = g_base64_encode ((const guchar *) text, length);
      text = wrapped = g_strconcat (BASE64_PREFIX, base64, BASE64_SUFFIX, NULL);
    }

  soup_message_headers_replace (headers, name, text);
}

static void
add_argument (SoupMessageHeaders *headers, const McpToolHeader *header, const McpJson *value)
{
  g_autofree char *name = g_strconcat ("Mcp-Param-", header->name, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 integer;

  if (value->kind == MCP_JSON_STRING)
    mcp_json_append (text, value->string, value->length);
  else if (mcp_json_as_integer (value, &integer))
    mcp_json_write_integer (text, integer);
  else if (value->kind == MCP_JSON_BOOLEAN || value->kind == MCP_JSON_DOUBLE)
    mcp_json_write (text, value);
  else
    return;

  add_encoded (headers, name, text->str, text->len);
}

static void
add_arguments (SoupMessageHeaders *headers, const McpOutgoing *message)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse (
      message->text, message->length, MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH, NULL);
  const McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;
  const McpJson *arguments = mcp_json_get (mcp_json_get (root, "params"), "arguments");
  guint count;
  const McpToolHeader *wanted = mcp_tool_get_headers (message->tool, &count);

  for (guint i = 0; i < count; i++)
    {
      const McpJson *value = mcp_tool_header_find (&wanted[i], arguments);

      if (value != NULL)
        add_argument (headers, &wanted[i], value);
    }
}

void
mcp_headers_write (SoupMessageHeaders *headers, const McpOutgoing *message)
{
  if (message->method != NULL)
    add_encoded (headers, "Mcp-Method", message->method, strlen (message->method));
  if (message->name != NULL)
    add_encoded (headers, "Mcp-Name", message->name, strlen (message->name));
  if (message->tool != NULL)
    add_arguments (headers, message);
}
