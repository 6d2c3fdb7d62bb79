/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A search has two steps. ripgrep walks the folder and names the candidates. Each of those is then
 * opened as by any other tool, decoded, and searched again, so that a page holds only what the
 * policy allows, in a fixed order. */

#include "config.h"

#include "files-candidates.h"
#include "files-lines.h"
#include "files-result.h"
#include "files-tool.h"

#include <fcntl.h>

#define MATCH_OVERHEAD 32
/* The first page seldom needs much text, and a later one should not need many runs. */
#define FIRST_BATCH_SIZE (256 << 10)
#define MAX_BATCH_SIZE (8 << 20)

/* The steps stop before the deadline, so that what they have found is not lost. */
#define WALK_SHARE 0.6
#define TIME_SHARE 0.8

typedef enum
{
  SEARCH_GOING,
  SEARCH_PAGE_FULL,
  SEARCH_OUT_OF_TIME,
} SearchState;

typedef struct
{
  McpRequest *request;
  FilesPolicy *policy;
  const FilesSettings *settings;
  FilesQuery query;
  FilesCandidates candidates;
  FilesLines *lines;
  gsize batch_size;
  double time_reserve;

  SearchState state;
  gint64 to_skip;
  JsonArray *matches;
  GString *listing;
} Search;

static void
search_clear (Search *search)
{
  files_query_clear (&search->query);
  files_candidates_clear (&search->candidates);
  files_lines_free (search->lines);
  json_array_unref (search->matches);
  g_string_free (search->listing, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static double
get_time_left (Search *search)
{
  return mcp_request_get_time_left (search->request) - search->time_reserve;
}

static gboolean
search_goes_on (Search *search)
{
  if (search->state == SEARCH_GOING &&
      (get_time_left (search) <= 0 ||
       g_cancellable_is_cancelled (mcp_request_get_cancellable (search->request))))
    search->state = SEARCH_OUT_OF_TIME;

  return search->state == SEARCH_GOING;
}

/* @excerpt is NULL for a match of the name alone. */
static gboolean
add_match (const char *path, guint line, const char *excerpt, gpointer data)
{
  Search *search = data;
  gsize count = json_array_get_length (search->matches);
  JsonObject *match;

  if (search->to_skip-- > 0)
    return TRUE;
  if (search->listing->len + count * MATCH_OVERHEAD >= search->settings->max_bytes)
    {
      search->state = SEARCH_PAGE_FULL;
      return FALSE;
    }

  match = json_object_new ();
  files_set_text (match, "path", path);
  g_string_append (search->listing, path);

  if (excerpt != NULL)
    {
      json_object_set_int_member (match, "line", line);
      files_set_text (match, "text", excerpt);
      g_string_append_printf (search->listing, ":%u: %s", line, excerpt);
    }

  g_string_append_c (search->listing, '\n');
  json_array_add_object_element (search->matches, match);
  return TRUE;
}

static gboolean
search_batch (Search *search, GError **error)
{
  g_autoptr (GError) cause = NULL;

  search->batch_size = MIN (search->batch_size * 4, MAX_BATCH_SIZE);
  if (files_lines_search (search->lines, search->settings->ripgrep, &search->query,
                          get_time_left (search), mcp_request_get_cancellable (search->request),
                          add_match, search, &cause))
    return TRUE;

  search->state = SEARCH_OUT_OF_TIME;
  if (g_error_matches (cause, MCP_ERROR, MCP_ERROR_TIMEOUT))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
add_lines (Search *search, FilesEntry *entry)
{
  const char *path = files_entry_get_path (entry);
  struct stat info;
  g_auto (FilesFd) fd = files_entry_open_file (entry, O_RDONLY, &info, NULL);
  g_autoptr (GString) data =
      fd >= 0 ? files_read_whole (fd, path, search->settings->max_file_bytes, NULL) : NULL;

  return data != NULL && files_lines_add (search->lines, path, data);
}

/* What is denied is not even counted, which would tell that it matches. */
static void
visit (Search *search, const char *path)
{
  g_autoptr (FilesEntry) entry = files_entry_new (search->policy, path, FILES_ENTRY_READ, NULL);
  struct stat info;

  if (entry == NULL || !files_entry_find (entry, &info, NULL))
    return;

  if (search->query.expression == NULL)
    add_match (path, 0, NULL, search);
  else if (!add_lines (search, entry))
    search->candidates.n_unsearched++;
}

static gboolean
visit_candidates (Search *search, const char *folder, GError **error)
{
  for (GTreeNode *node = g_tree_node_first (search->candidates.paths);
       node != NULL && search_goes_on (search); node = g_tree_node_next (node))
    {
      g_autofree char *path = g_build_filename (folder, g_tree_node_key (node), NULL);

      visit (search, path);
      if (files_lines_get_size (search->lines) >= search->batch_size &&
          !search_batch (search, error))
        return FALSE;
    }

  return files_lines_get_size (search->lines) == 0 || !search_goes_on (search) ||
         search_batch (search, error);
}

static gboolean
search_folder (Search *search, FilesEntry *entry, GError **error)
{
  return files_candidates_find (&search->candidates, search->settings->ripgrep, &search->query,
                                files_entry_get_real_path (entry),
                                WALK_SHARE * mcp_request_get_time_left (search->request),
                                mcp_request_get_cancellable (search->request), error) &&
         visit_candidates (search, files_entry_get_path (entry), error);
}

static gboolean
search_file (Search *search, FilesEntry *entry, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (files_entry_get_path (entry));
  g_autofree char *name = g_path_get_basename (files_entry_get_path (entry));

  if (files_query_matches_path (&search->query, name))
    files_candidates_add (&search->candidates, name);
  return visit_candidates (search, folder, error);
}

static void
answer (Search *search)
{
  g_autoptr (JsonObject) object = json_object_new ();
  const FilesCandidates *candidates = &search->candidates;
  guint count = json_array_get_length (search->matches);
  gint64 next = mcp_request_get_int (search->request, "offset", 0) + count;
  gboolean cut_short = search->state == SEARCH_OUT_OF_TIME || candidates->incomplete;

  if (count == 0)
    g_string_append (search->listing, cut_short ? "[No matches so far.]\n" : "[No matches.]\n");
  if (count == 0 && candidates->has_ignore_rules)
    g_string_append (search->listing, "[What .gitignore names was left out; see 'no_ignore'.]\n");

  json_object_set_boolean_member (object, "truncated", search->state != SEARCH_GOING || cut_short);
  json_object_set_boolean_member (object, "out_of_time", cut_short);
  json_object_set_int_member (object, "unsearched", candidates->n_unsearched);

  if (cut_short)
    g_string_append (search->listing,
                     "[Truncated: time or memory ran out. Search a smaller folder.]\n");
  else if (search->state == SEARCH_PAGE_FULL)
    {
      json_object_set_int_member (object, "next_offset", next);
      g_string_append_printf (
          search->listing, "[Truncated. For more, call again with offset %" G_GINT64_FORMAT ".]\n",
          next);
    }
  if (candidates->n_unsearched > 0)
    g_string_append_printf (search->listing,
                            "[Not searched, as binary, unreadable or too large: %u.]\n",
                            candidates->n_unsearched);

  json_object_set_array_member (object, "matches", json_array_ref (search->matches));
  files_answer (search->request, search->listing->str, object);
}

static gboolean
search_files (McpRequest *request, FilesPolicy *policy, GError **error)
{
  g_autoptr (FilesEntry) entry = NULL;
  struct stat info;
  g_auto (Search) search = {
    .request = request,
    .policy = policy,
    .settings = files_policy_get_settings (policy),
    .lines = files_lines_new (),
    .batch_size = FIRST_BATCH_SIZE,
    .time_reserve = (1 - TIME_SHARE) * mcp_request_get_time_left (request),
    .to_skip = mcp_request_get_int (request, "offset", 0),
    .matches = json_array_new (),
    .listing = g_string_new (NULL),
  };

  if (search.settings->ripgrep == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "Searching needs ripgrep (rg), which the user has to install.");
      return FALSE;
    }

  files_candidates_init (&search.candidates);
  entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_READ, error);
  if (entry == NULL || !files_entry_find (entry, &info, error) ||
      !files_query_init (&search.query, request, error))
    return FALSE;

  /* With no lines, this only checks the expression, so that its error quotes nothing else. */
  if (mcp_request_get_boolean (request, "regex", FALSE) && !search_batch (&search, error))
    return FALSE;

  if (S_ISDIR (info.st_mode) ? !search_folder (&search, entry, error)
                             : !search_file (&search, entry, error))
    return FALSE;

  answer (&search);
  return TRUE;
}

const FilesTool files_search_tool = {
  .name = "search_files",
  .description = "Finds files by name, lines by their text, or both, in a folder and those below "
                 "it. Skips .git, what .gitignore names, links, and files that may not be read.",
  .input_schema =
      "{'type': 'object', 'additionalProperties': false, 'properties': {"
      "  'path': {'type': 'string', 'default': '.'},"
      "  'pattern': {'type': 'string', 'maxLength': 1000,"
      "    'description': 'Part of a file name, or a glob such as *.{ts,js} or src/**/*.h'},"
      "  'query': {'type': 'string', 'minLength': 1, 'maxLength': 1000,"
      "    'description': 'Text that a line must contain'},"
      "  'regex': {'type': 'boolean',"
      "    'description': 'The query is a regular expression, as in ripgrep'},"
      "  'ignore_case': {'type': 'boolean'},"
      "  'exclude': {'type': 'array', 'maxItems': 100,"
      "    'items': {'type': 'string', 'minLength': 1, 'maxLength': 1000},"
      "    'description': 'Globs of files and folders to leave out, such as dist or *.min.js'},"
      "  'no_ignore': {'type': 'boolean', 'description': 'Also search what .gitignore names'},"
      "  'offset': {'type': 'integer', 'minimum': 0, 'maximum': 9007199254740991,"
      "    'description': 'The next_offset of the last page'}}}",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = search_files,
};
