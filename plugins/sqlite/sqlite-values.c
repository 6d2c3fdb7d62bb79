/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sqlite-values.h"

#include "sql-rows.h"

#include <math.h>

static int
bind_blob (sqlite3_stmt *statement, int index, const char *base64)
{
  gsize length;
  guchar *data = sql_blob_decode (base64, &length);

  return data != NULL ? sqlite3_bind_blob64 (statement, index, data, length, g_free)
                      : SQLITE_MISMATCH;
}

/* Without the sign, the point, the exponent and the zeros at either end. */
static char *
dup_significant_digits (const char *number)
{
  GString *digits = g_string_new (NULL);

  for (const char *p = number; *p != '\0' && *p != 'e' && *p != 'E'; p++)
    if (g_ascii_isdigit (*p) && (*p != '0' || digits->len > 0))
      g_string_append_c (digits, *p);
  while (digits->len > 0 && digits->str[digits->len - 1] == '0')
    g_string_truncate (digits, digits->len - 1);

  return g_string_free (digits, FALSE);
}

static int
bind_number (sqlite3_stmt *statement, int index, JsonNode *value)
{
  double nearest = mcp_json_node_get_double (value, 0);
  g_autoptr (JsonNode) rounded = json_node_init_double (json_node_alloc (), nearest);
  g_autofree char *text = mcp_json_to_string (value, FALSE);
  g_autofree char *rounded_text = mcp_json_to_string (rounded, FALSE);
  g_autofree char *digits = dup_significant_digits (text);
  g_autofree char *rounded_digits = dup_significant_digits (rounded_text);

  return g_str_equal (digits, rounded_digits) ? sqlite3_bind_double (statement, index, nearest)
                                              : SQLITE_RANGE;
}

static const char *
explain (int status)
{
  if (status == SQLITE_RANGE)
    return "SQLite's numbers cannot hold all its digits; pass it as a string";

  return status == SQLITE_MISMATCH ? "it is not base64" : sqlite3_errstr (status);
}

static int
bind_value (sqlite3_stmt *statement, int index, JsonNode *value)
{
  if (JSON_NODE_HOLDS_NULL (value))
    return sqlite3_bind_null (statement, index);
  if (mcp_json_node_is_number (value) && json_node_get_value_type (value) != G_TYPE_INT64)
    return bind_number (statement, index, value);
  if (sql_blob_get_base64 (value) != NULL)
    return bind_blob (statement, index, sql_blob_get_base64 (value));

  switch (json_node_get_value_type (value))
    {
    case G_TYPE_BOOLEAN:
      return sqlite3_bind_int (statement, index, json_node_get_boolean (value));
    case G_TYPE_INT64:
      return sqlite3_bind_int64 (statement, index, json_node_get_int (value));
    case G_TYPE_STRING:
      return sqlite3_bind_text (statement, index, json_node_dup_string (value), -1, g_free);
    default: /* for json_each() and its kin */
      return sqlite3_bind_text (statement, index, mcp_json_to_string (value, FALSE), -1, g_free);
    }
}

static JsonNode *
find_named (JsonObject *params, const char *name)
{
  if (name == NULL)
    return NULL;

  /* With or without the sign that starts it. */
  return json_object_get_member (params, json_object_has_member (params, name) ? name : name + 1);
}

gboolean
sql_values_bind (sqlite3_stmt *statement, JsonNode *params, GError **error)
{
  JsonArray *array = params && JSON_NODE_HOLDS_ARRAY (params) ? json_node_get_array (params) : NULL;
  gboolean named = params != NULL && JSON_NODE_HOLDS_OBJECT (params);
  int given = array != NULL ? (int) json_array_get_length (array) : 0;
  int count = sqlite3_bind_parameter_count (statement);

  if (!named && given != count)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The statement has %d parameters, but 'params' has %d values.", count, given);
      return FALSE;
    }

  for (int index = 1; index <= count; index++)
    {
      const char *name = sqlite3_bind_parameter_name (statement, index);
      JsonNode *value = named ? find_named (json_node_get_object (params), name)
                              : json_array_get_element (array, index - 1);
      int status;

      if (value == NULL)
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "There is no value for the parameter '%s'.", name != NULL ? name : "?");
          return FALSE;
        }

      status = bind_value (statement, index, value);
      if (status != SQLITE_OK)
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "Parameter %d cannot be bound: %s.", index, explain (status));
          return FALSE;
        }
    }

  return TRUE;
}

static void
add_blob (JsonArray *row, sqlite3_stmt *statement, int column)
{
  const guchar *data = sqlite3_column_blob (statement, column);
  g_autofree char *base64 = g_base64_encode (data, sqlite3_column_bytes (statement, column));
  JsonObject *blob = json_object_new ();

  json_object_set_string_member (blob, "base64", base64);
  json_array_add_object_element (row, blob);
}

/* SQLite lets text hold any bytes. */
static void
add_text (JsonArray *row, sqlite3_stmt *statement, int column)
{
  const char *text = (const char *) sqlite3_column_text (statement, column) ?: "";

  if (g_utf8_validate (text, sqlite3_column_bytes (statement, column), NULL))
    json_array_add_string_element (row, text);
  else
    add_blob (row, statement, column);
}

static void
add_real (JsonArray *row, double value)
{
  if (isfinite (value))
    json_array_add_double_element (row, value);
  else
    json_array_add_string_element (row, value > 0 ? "Infinity" : "-Infinity");
}

JsonNode *
sql_values_read_row (sqlite3_stmt *statement, gsize *room)
{
  g_autoptr (JsonArray) row = json_array_new ();
  g_autoptr (JsonNode) node = json_node_init_array (json_node_alloc (), row);
  g_autofree char *text = NULL;
  gsize size = 0;

  for (int column = 0; column < sqlite3_column_count (statement); column++)
    {
      int type = sqlite3_column_type (statement, column);

      /* Known before a large value is copied. */
      if ((type == SQLITE_TEXT || type == SQLITE_BLOB) &&
          (size += sqlite3_column_bytes (statement, column)) > *room)
        return NULL;

      switch (type)
        {
        case SQLITE_INTEGER:
          json_array_add_int_element (row, sqlite3_column_int64 (statement, column));
          break;
        case SQLITE_FLOAT:
          add_real (row, sqlite3_column_double (statement, column));
          break;
        case SQLITE_TEXT:
          add_text (row, statement, column);
          break;
        case SQLITE_BLOB:
          add_blob (row, statement, column);
          break;
        default:
          json_array_add_null_element (row);
          break;
        }
    }

  text = mcp_json_to_string (node, FALSE);
  size = strlen (text) + 1;
  if (size > *room)
    return NULL;

  *room -= size;
  return g_steal_pointer (&node);
}
