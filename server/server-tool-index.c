/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-tool-index.h"

#include <sqlite3.h>

#define MAX_QUERY_WORDS 32
#define MAX_PARAMETER_DEPTH 3

/* The summary is the title and the first line of the description, which say what a tool is for. */
#define CREATE_SQL                                                                            \
  "CREATE VIRTUAL TABLE tool USING fts5 (name, summary, description, parameters, tokenize = " \
  "'porter unicode61 remove_diacritics 2')"
#define INSERT_SQL \
  "INSERT INTO tool (rowid, name, summary, description, parameters) VALUES (?, ?, ?, ?, ?)"

/* bm25() measures a row by all its text, so a long description would sink a good name. Names and
 * summaries are therefore ranked in a table of their own as well. */
#define CREATE_HEADS_SQL                                                                        \
  "CREATE VIRTUAL TABLE head USING fts5 (name, summary, tokenize = 'porter unicode61 "          \
  "remove_diacritics 2'); INSERT INTO head (rowid, name, summary) SELECT rowid, name, summary " \
  "FROM tool"
#define SEARCH_SQL                                                                                \
  "SELECT id FROM (SELECT rowid AS id, bm25 (head) * 2 AS score FROM head WHERE head MATCH ?1 "   \
  "UNION ALL SELECT rowid, bm25 (tool, 1, 1, 1, 0.5) FROM tool WHERE tool MATCH ?1) GROUP BY id " \
  "ORDER BY sum (score), id LIMIT ?2"

/* Words that APIs use for one another. */
static const char *const synonyms[][6] = {
  { "create", "add", "new", "make" },
  { "delete", "remove", "destroy", "drop" },
  { "update", "edit", "change", "modify", "set" },
  { "get", "read", "retrieve", "fetch", "show" },
  { "list", "all", "show" },
  { "search", "find" },
};

static const char *const filler_words[] = {
  "a",   "an",   "and", "are",  "can", "do",   "for",   "from", "how",
  "i",   "in",   "is",  "it",   "me",  "my",   "of",    "on",   "or",
  "our", "that", "the", "this", "to",  "what", "which", "with", NULL,
};

struct _ToolIndex
{
  sqlite3 *database;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static gpointer
fail (ToolIndex *self, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "The index of tools failed: %s",
               sqlite3_errmsg (self->database));
  return NULL;
}

/* SQLite splits at punctuation, but not in the middle of listPullRequests. */
static void
append_words (GString *words, const char *name)
{
  for (const char *c = name; *c != '\0'; c++)
    {
      if (c > name && g_ascii_isupper (*c) && (g_ascii_islower (c[-1]) || g_ascii_islower (c[1])))
        g_string_append_c (words, ' ');
      g_string_append_c (words, *c);
    }

  g_string_append_c (words, ' ');
}

static void
append_parameters (GString *words, JsonObject *schema, guint depth)
{
  JsonObject *properties = mcp_json_object_get_object (schema, "properties");
  JsonObjectIter iter;
  const char *name;
  JsonNode *property;

  if (properties == NULL || depth == MAX_PARAMETER_DEPTH)
    return;

  json_object_iter_init (&iter, properties);
  while (json_object_iter_next (&iter, &name, &property))
    {
      append_words (words, name);
      if (depth == 0)
        append_words (
            words,
            mcp_json_object_get_string (mcp_json_node_get_object (property), "description") ?: "");
      append_parameters (words, mcp_json_node_get_object (property), depth + 1);
    }
}

static gboolean
insert (sqlite3_stmt *statement, guint position, McpTool *tool, const char *name)
{
  const char *description = mcp_feature_get_description (MCP_FEATURE (tool)) ?: "";
  const char *title = mcp_feature_get_title (MCP_FEATURE (tool)) ?: "";
  int line = (int) strcspn (description, "\n");
  g_autofree char *summary = g_strdup_printf (
      "%s %.*s", g_str_has_prefix (description, title) ? "" : title, line, description);
  g_autoptr (GString) words = g_string_new (NULL);
  g_autoptr (GString) parameters = g_string_new (NULL);

  append_words (words, name);
  append_parameters (parameters, mcp_json_node_get_object (mcp_tool_get_input_schema (tool)), 0);

  sqlite3_reset (statement);
  sqlite3_bind_int64 (statement, 1, position);
  sqlite3_bind_text (statement, 2, words->str, -1, SQLITE_STATIC);
  sqlite3_bind_text (statement, 3, summary, -1, SQLITE_STATIC);
  sqlite3_bind_text (statement, 4, description + line, -1, SQLITE_STATIC);
  sqlite3_bind_text (statement, 5, parameters->str, -1, SQLITE_STATIC);
  return sqlite3_step (statement) == SQLITE_DONE;
}

ToolIndex *
tool_index_new (GPtrArray *tools, GPtrArray *names, GError **error)
{
  g_autoptr (ToolIndex) self = g_new0 (ToolIndex, 1);
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (sqlite3_open (":memory:", &self->database) != SQLITE_OK ||
      sqlite3_exec (self->database, "BEGIN; " CREATE_SQL, NULL, NULL, NULL) != SQLITE_OK ||
      sqlite3_prepare_v2 (self->database, INSERT_SQL, -1, &statement, NULL) != SQLITE_OK)
    return fail (self, error);

  for (guint i = 0; i < tools->len; i++)
    if (!insert (statement, i, tools->pdata[i], names->pdata[i]))
      return fail (self, error);

  if (sqlite3_exec (self->database, CREATE_HEADS_SQL "; COMMIT", NULL, NULL, NULL) != SQLITE_OK)
    return fail (self, error);

  return g_steal_pointer (&self);
}

void
tool_index_free (ToolIndex *self)
{
  sqlite3_close (self->database);
  g_free (self);
}

/* Any of the words. Each is in quotes, so none is an operator. */
static char *
build_expression (const char *query)
{
  g_autoptr (GString) split = g_string_new (NULL);
  GString *expression = g_string_new ("\"\"");
  g_auto (GStrv) words = NULL;

  append_words (split, query);
  words = g_str_tokenize_and_fold (split->str, NULL, NULL);

  for (guint i = 0; i < MAX_QUERY_WORDS && words[i] != NULL; i++)
    {
      if (g_strv_contains (filler_words, words[i]))
        continue;

      g_string_append_printf (expression, " OR \"%s\"", words[i]);
      for (gsize j = 0; j < G_N_ELEMENTS (synonyms); j++)
        if (g_strv_contains (synonyms[j] + 1, words[i]))
          g_string_append_printf (expression, " OR \"%s\"", synonyms[j][0]);
    }

  return g_string_free (expression, FALSE);
}

GArray *
tool_index_search (ToolIndex *self, const char *query, guint limit, GError **error)
{
  g_autoptr (GArray) positions = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree char *expression = build_expression (query);
  g_autoptr (sqlite3_stmt) statement = NULL;
  int status;

  if (sqlite3_prepare_v2 (self->database, SEARCH_SQL, -1, &statement, NULL) != SQLITE_OK)
    return fail (self, error);

  sqlite3_bind_text (statement, 1, expression, -1, SQLITE_STATIC);
  sqlite3_bind_int64 (statement, 2, limit);
  while ((status = sqlite3_step (statement)) == SQLITE_ROW)
    {
      guint position = sqlite3_column_int (statement, 0);

      g_array_append_val (positions, position);
    }

  return status == SQLITE_DONE ? g_steal_pointer (&positions) : fail (self, error);
}
