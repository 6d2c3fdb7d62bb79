/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-headers-private.h"
#include "protocol/mcp-tool-private.h"
#include "runtime/mcp-error.h"

#define BASE64_PREFIX "=?base64?"
#define BASE64_SUFFIX "?="

/* The parameter that Mcp-Name mirrors. */
static const struct
{
  const char *method;
  const char *key;
} named_methods[] = {
  { "tools/call", "name" },  { "prompts/get", "name" },    { "resources/read", "uri" },
  { "tasks/get", "taskId" }, { "tasks/update", "taskId" }, { "tasks/cancel", "taskId" },
};

static gboolean
fail (GError **error, const char *header, const char *problem)
{
  g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_HEADER_MISMATCH,
               "Header mismatch: %s %s", header, problem);
  return FALSE;
}

/* NULL if @value is malformed. */
static GString *
decode (const char *value)
{
  gsize length = strlen (value);
  gsize wrapping = strlen (BASE64_PREFIX BASE64_SUFFIX);
  g_autofree char *encoded = NULL;
  g_autofree char *canonical = NULL;
  g_autofree guchar *decoded = NULL;

  for (const char *c = value; *c != '\0'; c++)
    if (!g_ascii_isprint (*c) && *c != '\t')
      return NULL;

  if (length < wrapping || !g_str_has_prefix (value, BASE64_PREFIX) ||
      !g_str_has_suffix (value, BASE64_SUFFIX))
    return g_string_new (value);

  /* GLib's decoder skips what does not belong, which encoding the result again shows. */
  encoded = g_strndup (value + strlen (BASE64_PREFIX), length - wrapping);
  decoded = g_base64_decode (encoded, &length);
  canonical = g_base64_encode (decoded, length);
  return g_str_equal (encoded, canonical) ? g_string_new_len ((char *) decoded, length) : NULL;
}

static gboolean
matches (GString *text, const McpJson *value)
{
  g_autoptr (McpJsonDocument) document = NULL;
  const McpJson *mirrored;
  gint64 integers[2];
  double numbers[2];

  if (value->kind == MCP_JSON_STRING)
    return text->len == value->length && memcmp (text->str, value->string, text->len) == 0;

  document = mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_NONE, 1, NULL);
  if (document == NULL)
    return FALSE;

  mirrored = mcp_json_document_get_root (document);
  if (value->kind == MCP_JSON_BOOLEAN)
    return mirrored->kind == MCP_JSON_BOOLEAN && mirrored->boolean == value->boolean;
  if (mcp_json_as_integer (value, &integers[0]) && mcp_json_as_integer (mirrored, &integers[1]))
    return integers[0] == integers[1];
  return mcp_json_as_double (value, &numbers[0]) && mcp_json_as_double (mirrored, &numbers[1]) &&
         numbers[0] == numbers[1];
}

static gboolean
check_encoded (McpHttpConnection *connection,
               const char *name,
               const McpJson *value,
               GError **error)
{
  const char *header = mcp_http_get_header (connection, name);
  g_autoptr (GString) text = NULL;

  if (value == NULL || value->kind == MCP_JSON_NULL)
    return header == NULL || fail (error, name, "has no value in the body");
  if (header == NULL)
    return fail (error, name, "is missing");
  if ((text = decode (header)) == NULL)
    return fail (error, name, "is neither plain ASCII nor valid Base64");
  return matches (text, value) || fail (error, name, "differs from the body");
}

static gboolean
check_plain (McpHttpConnection *connection, const char *name, const char *value, GError **error)
{
  const char *header = mcp_http_get_header (connection, name);

  if (header == NULL)
    return fail (error, name, "is missing");
  return g_str_equal (header, value) || fail (error, name, "differs from the body");
}

gboolean
mcp_http_check_param_headers (McpHttpConnection *connection,
                              McpTool *tool,
                              const McpJson *arguments,
                              GError **error)
{
  guint n_headers;
  const McpToolHeader *headers = mcp_tool_get_headers (tool, &n_headers);

  for (guint i = 0; i < n_headers; i++)
    {
      g_autofree char *header = g_strconcat ("Mcp-Param-", headers[i].name, NULL);

      if (!check_encoded (connection, header, mcp_tool_header_find (&headers[i], arguments), error))
        return FALSE;
    }

  return TRUE;
}

gboolean
mcp_http_check_mcp_headers (McpHttpConnection *connection,
                            const McpMessage *message,
                            GError **error)
{
  const McpJson *meta = mcp_json_get (message->params, "_meta");
  const char *version = mcp_json_get_string (meta, MCP_META_PROTOCOL_VERSION);

  if (!check_plain (connection, MCP_HTTP_VERSION_HEADER, version, error))
    return FALSE;

  /* The session refuses that, and lists the revisions that it has. */
  if (mcp_revision_from_string (version) == MCP_REVISION_NONE)
    return TRUE;

  if (!check_plain (connection, "Mcp-Method", message->method, error))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (named_methods); i++)
    if (g_str_equal (message->method, named_methods[i].method) &&
        !check_encoded (connection, "Mcp-Name",
                        mcp_json_get (message->params, named_methods[i].key), error))
      return FALSE;

  return TRUE;
}
