/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Builds JSON text in a GString, and owns its commas:
 *
 *   mcp_json_begin_object (out, NULL);
 *   mcp_json_add_string (out, "name", name);
 *   mcp_json_begin_array (out, "sizes");
 *   mcp_json_add_int (out, NULL, 48);
 *   mcp_json_end_array (out);
 *   mcp_json_end_object (out);
 *
 * With a key, a function adds a member; with NULL, an item or the one value of a text. A member
 * whose string, value, node or text is NULL is left out, while such an item is null.
 *
 * The last byte of the text tells whether a comma is due, so there is no other state. A run of
 * members can therefore be written without braces, and joined to an object later. */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* Starts a member or an item. One mcp_json_write_*() has to follow, or one of these with no key. */
G_ALWAYS_INLINE static inline void
mcp_json_add_key (GString *out, const char *key)
{
  char last = out->len > 0 ? out->str[out->len - 1] : ' ';

  if (last > ' ' && last != '{' && last != '[' && last != ':' && last != ',')
    MCP_JSON_APPEND (out, ",");

  if (key == NULL)
    return;

  /* The compiler can tell that a literal key needs no escapes. */
  if (__builtin_constant_p (strcspn (key, "\"\\\n")) && strcspn (key, "\"\\\n") == strlen (key))
    {
      MCP_JSON_APPEND (out, "\"");
      mcp_json_append (out, key, strlen (key));
      MCP_JSON_APPEND (out, "\":");
    }
  else
    {
      mcp_json_write_string (out, key, -1);
      MCP_JSON_APPEND (out, ":");
    }
}

G_ALWAYS_INLINE static inline void
mcp_json_begin_object (GString *out, const char *key)
{
  mcp_json_add_key (out, key);
  MCP_JSON_APPEND (out, "{");
}

static inline void
mcp_json_end_object (GString *out)
{
  MCP_JSON_APPEND (out, "}");
}

G_ALWAYS_INLINE static inline void
mcp_json_begin_array (GString *out, const char *key)
{
  mcp_json_add_key (out, key);
  MCP_JSON_APPEND (out, "[");
}

static inline void
mcp_json_end_array (GString *out)
{
  MCP_JSON_APPEND (out, "]");
}

G_ALWAYS_INLINE static inline void
mcp_json_add_string (GString *out, const char *key, const char *text)
{
  if (key != NULL && text == NULL)
    return;

  mcp_json_add_key (out, key);
  mcp_json_write_string (out, text, -1);
}

G_ALWAYS_INLINE static inline void
mcp_json_add_int (GString *out, const char *key, gint64 integer)
{
  mcp_json_add_key (out, key);
  mcp_json_write_integer (out, integer);
}

static inline void
mcp_json_add_double (GString *out, const char *key, double number)
{
  mcp_json_add_key (out, key);
  mcp_json_write_double (out, number);
}

static inline void
mcp_json_add_value (GString *out, const char *key, const McpJson *value)
{
  if (key != NULL && value == NULL)
    return;

  mcp_json_add_key (out, key);
  mcp_json_write (out, value);
}

static inline void
mcp_json_add_node (GString *out, const char *key, JsonNode *node)
{
  if (key != NULL && node == NULL)
    return;

  mcp_json_add_key (out, key);
  mcp_json_write_node (out, node);
}

/* @json is the text of one value, on one line. */
G_ALWAYS_INLINE static inline void
mcp_json_add_raw (GString *out, const char *key, const char *json)
{
  if (key != NULL && json == NULL)
    return;

  json = json != NULL ? json : "null";
  mcp_json_add_key (out, key);
  mcp_json_append (out, json, strlen (json));
}

G_ALWAYS_INLINE static inline void
mcp_json_add_boolean (GString *out, const char *key, gboolean boolean)
{
  mcp_json_add_raw (out, key, boolean ? "true" : "false");
}

/* Joins a run of members or items, which may be NULL or empty. A @length of -1 means all of it. */
static inline void
mcp_json_add_run (GString *out, const char *run, gssize length)
{
  if (run == NULL || length == 0 || *run == '\0')
    return;

  mcp_json_add_key (out, NULL);
  mcp_json_append (out, run, length < 0 ? strlen (run) : (gsize) length);
}

/* Copies a member of a document under its own key. */
static inline void
mcp_json_add_member (GString *out, const McpJson *member)
{
  mcp_json_add_key (out, NULL);
  mcp_json_write_string (out, member->key, member->key_length);
  MCP_JSON_APPEND (out, ":");
  mcp_json_write (out, member);
}

G_END_DECLS
