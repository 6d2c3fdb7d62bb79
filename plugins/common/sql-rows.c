/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "sql-rows.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

const char *
sql_blob_get_base64 (JsonNode *value)
{
  JsonNode *member;

  if (!JSON_NODE_HOLDS_OBJECT (value) || json_object_get_size (json_node_get_object (value)) != 1)
    return NULL;

  member = json_object_get_member (json_node_get_object (value), "base64");
  return member != NULL && json_node_get_value_type (member) == G_TYPE_STRING
             ? json_node_get_string (member)
             : NULL;
}

/* g_base64_decode() would skip what it does not know. */
guchar *
sql_blob_decode (const char *base64, gsize *length)
{
  const char *padding = base64 + strspn (base64, BASE64_DIGITS);

  if (strlen (base64) % 4 != 0 || !g_str_has_prefix ("==", padding))
    return NULL;

  return g_base64_decode (base64, length);
}

char *
sql_notice_for_rows (guint max_rows)
{
  return g_strdup_printf (
      "The result was cut at %u rows (max_rows). Narrow the query, or page with "
      "LIMIT and OFFSET.",
      max_rows);
}

char *
sql_notice_for_bytes (gsize max_bytes)
{
  return g_strdup_printf ("The result was cut at %" G_GSIZE_FORMAT
                          " bytes (max_bytes). Select fewer "
                          "columns, page with LIMIT and OFFSET, or read a long value in parts with "
                          "substr().",
                          max_bytes);
}
