/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-env-file-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/manifest/mcp-trust-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-text-file-private.h"

#define MAX_FILE_SIZE (128 * 1024)

/* A blank line, a comment or an assignment. A value in quotes may span lines. A "#" starts a
 * comment only after a space, as in the shell, since passwords have them too. */
#define STATEMENT                                                                            \
  "\\G\\h*+(?:(?:export\\h+)?(?<name>[\\w.-]++)\\h*+[=:]"                                    \
  "(?:\\h*+(?<quote>[\"'`])(?<quoted>(?:\\\\\\k<quote>|(?!\\k<quote>)[\\s\\S])*+)\\k<quote>" \
  "|(?!\\h*+[\"'`])(?<plain>(?:[^\\r\\n#]|(?<!\\h)#)*+)))?"                                  \
  "\\h*+(?:#[^\\r\\n]*+)?(?:\\r\\n?|\\n|\\z)"

static char *
dup_value (GMatchInfo *match)
{
  g_autofree char *quote = g_match_info_fetch_named (match, "quote");
  GString *value;
  g_autofree char *text = NULL;

  if (quote == NULL || *quote == '\0')
    return g_strstrip (g_match_info_fetch_named (match, "plain") ?: g_strdup (""));

  text = g_match_info_fetch_named (match, "quoted");
  value = g_string_new (text);
  g_string_replace (value, "\r\n", "\n", 0);
  if (*quote == '"')
    {
      g_string_replace (value, "\\n", "\n", 0);
      g_string_replace (value, "\\r", "\r", 0);
      g_string_replace (value, "\\\"", "\"", 0);
    }

  return g_string_free (value, FALSE);
}

char **
mcp_env_file_read (const char *path, GError **error)
{
  g_autofree char *text =
      mcp_trust_file (path, error) ? mcp_text_file_read (path, MAX_FILE_SIZE, error) : NULL;
  g_autoptr (GRegex) regex = g_regex_new (STATEMENT, G_REGEX_RAW, 0, NULL);
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  gssize length = text != NULL ? (gssize) strlen (text) : 0;
  guint line = 1;

  if (text == NULL)
    return NULL;

  for (int start = 0, end; start < length; start = end)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_autofree char *name = NULL;

      if (!g_regex_match_full (regex, text, length, start, 0, &match, NULL))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                       _ ("%s:%u: Expected NAME=value, with any quotes closed"), path, line);
          return NULL;
        }

      name = g_match_info_fetch_named (match, "name");
      if (name != NULL && *name != '\0')
        {
          g_autofree char *value = dup_value (match);

          g_strv_builder_add_many (pairs, name, value, NULL);
        }

      g_match_info_fetch_pos (match, 0, NULL, &end);
      for (int i = start; i < end; i++)
        line += text[i] == '\n';
    }

  return g_strv_builder_end (pairs);
}
