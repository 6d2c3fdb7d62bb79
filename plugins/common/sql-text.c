/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "sql-text.h"

#include <glib/gi18n-lib.h>

/* Returns the length of what starts at @p, and updates @closer. */
static gsize
step (const char *p, const char **closer)
{
  static const char *const pairs[][2] = {
    { "'", "'" }, { "\"", "\"" }, { "`", "`" }, { "[", "]" }, { "--", "\n" }, { "/*", "*/" },
  };
  gsize length = strlen (*closer);

  if (length > 0 && strncmp (p, *closer, length) == 0)
    {
      *closer = "";
      return length;
    }

  for (gsize i = 0; length == 0 && i < G_N_ELEMENTS (pairs); i++)
    if (strncmp (p, pairs[i][0], strlen (pairs[i][0])) == 0)
      {
        *closer = pairs[i][1];
        return strlen (pairs[i][0]);
      }

  return 1;
}

GStrv
sql_text_split_declared (McpPlugin *plugin, McpTool *tool, const char *quotes, GError **error)
{
  JsonObject *declaration = mcp_plugin_get_declaration (plugin, tool);
  g_auto (GStrv) parts =
      mcp_placeholders_split (tool, json_object_get_string_member (declaration, "sql"));
  const char *closer = "";

  for (guint i = 0; parts[i + 1] != NULL; i += 2)
    {
      for (const char *p = parts[i]; *p != '\0';)
        p += step (p, &closer);

      if (*closer != '\0' && strchr (quotes, *closer) != NULL)
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       _ ("{%1$s} is bound as a value, so it cannot be inside quotes. To build a "
                          "string, write 'text' || {%1$s}"),
                       parts[i + 1]);
          mcp_plugin_locate_error (plugin, tool, "sql", error);
          return NULL;
        }
    }

  return g_steal_pointer (&parts);
}

char *
sql_text_quote_strictly (const char *sql, gsize length)
{
  g_autofree char *text = g_strndup (sql, length);
  GString *out = g_string_sized_new (length);
  const char *closer = "";

  for (const char *p = text; *p != '\0';)
    {
      gboolean was_in_name = *closer == '"';
      gboolean is_escape = was_in_name && p[0] == '"' && p[1] == '"';
      gsize n = is_escape ? 2 : step (p, &closer);

      if (is_escape)
        g_string_append_c (out, '"');
      else if (was_in_name != (*closer == '"'))
        g_string_append_c (out, '`');
      else if (was_in_name && *p == '`')
        g_string_append (out, "``");
      else
        g_string_append_len (out, p, (gssize) n);

      p += n;
    }

  return g_string_free (out, FALSE);
}
