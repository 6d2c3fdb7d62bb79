/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* A format of configuration file. Edits change the bytes of one value and no others, so comments
 * and layout stay. A @path is a NULL-terminated list of keys. */
typedef struct
{
  /* FALSE also if @text cannot be read. */
  gboolean (*has) (const GString *text, const char *const *path);
  /* @value is a string, or an array of them, as JSON, which is TOML too. What is missing on the
   * way to it is added. */
  gboolean (*set) (GString *text, const char *const *path, const char *value, GError **error);
  /* The string "command" of each entry under @servers that has one, by the entry's name. */
  JsonObject *(*list_commands) (const GString *text, const char *servers, GError **error);
} McpConfigFormat;

extern const McpConfigFormat mcp_config_json;
extern const McpConfigFormat mcp_config_toml;

static inline const char *
mcp_config_get_line_end (const GString *text)
{
  return strstr (text->str, "\r\n") != NULL ? "\r\n" : "\n";
}

static inline void
mcp_config_replace (GString *text, gsize start, gsize end, const char *replacement)
{
  g_string_erase (text, (gssize) start, (gssize) (end - start));
  g_string_insert (text, (gssize) start, replacement);
}

G_END_DECLS
