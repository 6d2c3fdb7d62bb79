/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "postgres-values.h"

#include "sql-rows.h"

/* These are the same in every database. */
enum
{
  TYPE_BOOL = 16,
  TYPE_BYTEA = 17,
  TYPE_INT8 = 20,
  TYPE_INT2 = 21,
  TYPE_INT4 = 23,
  TYPE_OID = 26,
  TYPE_JSON = 114,
  TYPE_FLOAT4 = 700,
  TYPE_FLOAT8 = 701,
  TYPE_NUMERIC = 1700,
  TYPE_JSONB = 3802,
};

static gboolean
is_json (Oid type)
{
  return type == TYPE_JSON || type == TYPE_JSONB;
}

static gboolean
append_blob (GString *out, const char *base64, GError **error)
{
  gsize length;
  g_autofree guchar *data = sql_blob_decode (base64, &length);

  if (data == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "It is not base64.");
      return FALSE;
    }

  g_string_append (out, "\\x");
  for (gsize i = 0; i < length; i++)
    g_string_append_printf (out, "%02x", data[i]);
  return TRUE;
}

static gboolean
append_scalar (GString *out, JsonNode *value, Oid type, GError **error)
{
  g_autofree char *json = NULL;

  if (type == TYPE_BYTEA && sql_blob_get_base64 (value) != NULL)
    return append_blob (out, sql_blob_get_base64 (value), error);

  if (is_json (type) || mcp_json_node_get_string (value) == NULL)
    json = mcp_json_to_string (value, FALSE);
  g_string_append (out, json ?: json_node_get_string (value));
  return TRUE;
}

static gboolean
append_item (GString *out, JsonNode *value, Oid type, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (!append_scalar (text, value, type, error))
    return FALSE;

  g_string_append_c (out, '"');
  for (const char *p = text->str; *p != '\0'; p++)
    {
      if (*p == '"' || *p == '\\')
        g_string_append_c (out, '\\');
      g_string_append_c (out, *p);
    }
  g_string_append_c (out, '"');
  return TRUE;
}

static gboolean
append_array (GString *out, JsonArray *items, Oid type, GError **error)
{
  g_string_append_c (out, '{');
  for (guint i = 0; i < json_array_get_length (items); i++)
    {
      JsonNode *item = json_array_get_element (items, i);

      g_string_append (out, i > 0 ? "," : "");
      if (JSON_NODE_HOLDS_NULL (item))
        g_string_append (out, "NULL");
      else if (JSON_NODE_HOLDS_ARRAY (item) && !is_json (type)
                   ? !append_array (out, json_node_get_array (item), type, error)
                   : !append_item (out, item, type, error))
        return FALSE;
    }

  g_string_append_c (out, '}');
  return TRUE;
}

gboolean
postgres_value_append (GString *out, JsonNode *value, PostgresType type, GError **error)
{
  if (type.is_array && JSON_NODE_HOLDS_ARRAY (value))
    return append_array (out, json_node_get_array (value), type.type, error);

  return append_scalar (out, value, type.is_array ? InvalidOid : type.type, error);
}

static JsonNode *
parse_blob (const char *text)
{
  gsize length = 0;
  guchar *data = PQunescapeBytea ((const guchar *) text, &length);
  g_autofree char *base64 = g_base64_encode (data, length);
  g_autoptr (JsonObject) object = json_object_new ();

  PQfreemem (data);
  json_object_set_string_member (object, "base64", base64);
  return json_node_init_object (json_node_alloc (), object);
}

/* What JSON cannot hold as it is, such as NaN or a key that is given twice, stays text. */
static JsonNode *
parse_scalar (const char *text, Oid type)
{
  JsonNode *node = NULL;

  switch (type)
    {
    case TYPE_BOOL:
      return json_node_init_boolean (json_node_alloc (), *text == 't');
    case TYPE_BYTEA:
      return parse_blob (text);
    case TYPE_FLOAT4:
    case TYPE_FLOAT8:
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
    case TYPE_JSON:
    case TYPE_JSONB:
    case TYPE_NUMERIC:
    case TYPE_OID:
      node = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL);
      G_GNUC_FALLTHROUGH;
    default:
      return node ?: json_node_init_string (json_node_alloc (), text);
    }
}

static JsonNode *
parse_item (const char **cursor, Oid type)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *p = *cursor;
  gboolean is_quoted = *p == '"';

  for (p += is_quoted; *p != '\0' && strchr (is_quoted ? "\"" : ",}", *p) == NULL; p++)
    {
      p += *p == '\\' && p[1] != '\0';
      g_string_append_c (text, *p);
    }

  *cursor = p + (*p == '"');
  if (!is_quoted && g_str_equal (text->str, "NULL"))
    return json_node_new (JSON_NODE_NULL);
  return parse_scalar (text->str, type);
}

/* An array has at most six dimensions. */
static JsonNode *
parse_array (const char **cursor, Oid type, int depth)
{
  g_autoptr (JsonArray) items = json_array_new ();

  for (++*cursor; **cursor != '\0' && **cursor != '}'; *cursor += **cursor == ',')
    json_array_add_element (items, **cursor == '{' && depth < 6
                                       ? parse_array (cursor, type, depth + 1)
                                       : parse_item (cursor, type));

  *cursor += **cursor == '}';
  return json_node_init_array (json_node_alloc (), items);
}

/* An array with bounds of its own, "[0:1]={a,b}", stays text. */
JsonNode *
postgres_value_parse (const char *text, PostgresType type)
{
  if (type.is_array && *text == '{')
    return parse_array (&text, type.type, 1);

  return parse_scalar (text, type.is_array ? InvalidOid : type.type);
}
