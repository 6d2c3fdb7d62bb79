/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-module.h"

#include "files-glob.h"

#define MAX_DEPTH 40
#define MAX_LINE_BYTES 300
#define NAMES_AT_ONCE 10000
#define MATCH_OVERHEAD 32

/* The search stops before the deadline, so that what it has found is not lost. */
#define TIME_SHARE 0.8

typedef enum
{
  SEARCH_GOING,
  SEARCH_PAGE_FULL,
  SEARCH_OUT_OF_TIME,
} SearchState;

typedef struct
{
  const Files *files;
  McpRequest *request;
  char *glob; /* nullable */
  char *text; /* nullable; folded if case is ignored */
  gboolean ignore_case;
  gsize start_length; /* of the path where the search began */
  double time_reserve;

  SearchState state;
  gint64 to_skip;
  gsize size;
  guint n_unsearched;
  JsonArray *matches;
  GString *listing;
} Search;

static void
search_clear (Search *search)
{
  g_free (search->glob);
  g_free (search->text);
  json_array_unref (search->matches);
  g_string_free (search->listing, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gboolean
search_goes_on (Search *search)
{
  if (search->state == SEARCH_GOING &&
      (mcp_request_get_time_left (search->request) <= search->time_reserve ||
       g_cancellable_is_cancelled (mcp_request_get_cancellable (search->request))))
    search->state = SEARCH_OUT_OF_TIME;

  return search->state == SEARCH_GOING;
}

/* @excerpt is NULL for a match of the name alone. */
static void
add_match (Search *search, const char *path, guint line, const char *excerpt)
{
  JsonObject *match;

  if (search->to_skip-- > 0)
    return;
  if (search->size >= search->files->max_bytes)
    {
      search->state = SEARCH_PAGE_FULL;
      return;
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
  search->size =
      search->listing->len + (gsize) json_array_get_length (search->matches) * MATCH_OVERHEAD;
}

/* Of a long line, the part around @position. */
static char *
make_excerpt (const char *line, gsize length, gsize position)
{
  gsize start = length > MAX_LINE_BYTES ? position - MIN (position, MAX_LINE_BYTES / 3) : 0;

  return g_strchomp (g_strndup (line + start, MIN (length - start, MAX_LINE_BYTES)));
}

/* Unlike g_utf8_casefold(), this leaves each character at its offset. A caseless GRegex would take
 * time for the length of the file times that of the query. */
static char *
fold_case (const char *text)
{
  char *folded = g_ascii_strdown (text, -1);

  for (char *p = folded; *p != '\0'; p = g_utf8_next_char (p))
    if ((guchar) *p >= 0x80)
      {
        gunichar lower = g_unichar_tolower (g_unichar_toupper (g_utf8_get_char (p)));

        if (g_unichar_to_utf8 (lower, NULL) == g_utf8_next_char (p) - p)
          g_unichar_to_utf8 (lower, p);
      }

  return folded;
}

/* Looks in @folded, and quotes from @text. */
static void
search_lines (Search *search, const char *path, const char *text, const char *folded)
{
  gsize query_length = strlen (search->text);
  guint number = 1;

  for (const char *line = folded; *line != '\0' && search_goes_on (search); number++)
    {
      const char *end = strchrnul (line, '\n');
      const char *found = memmem (line, end - line, search->text, query_length);

      if (found != NULL)
        {
          g_autofree char *excerpt =
              make_excerpt (text + (line - folded), end - line, found - line);

          add_match (search, path, number, excerpt);
        }

      line = *end != '\0' ? end + 1 : end;
    }
}

static void
search_file (Search *search, const FilesPlace *place)
{
  struct stat info;
  g_auto (FilesFd) fd = files_place_open_file (place, &info, NULL);
  g_autoptr (GString) data = NULL;
  g_autofree char *text = NULL;
  g_autofree char *folded = NULL;

  if (fd >= 0 && (guint64) info.st_size <= search->files->max_file_bytes)
    data = files_read_range (fd, place->path, 0, info.st_size, NULL);

  if (data == NULL)
    search->n_unsearched++;
  if (data == NULL || strlen (data->str) < data->len)
    return;

  /* Most files have no match, and one pass over the whole is much quicker than one for each line.
   */
  text = g_utf8_make_valid (data->str, (gssize) data->len);
  folded = search->ignore_case ? fold_case (text) : g_strdup (text);
  if (strstr (folded, search->text) != NULL)
    search_lines (search, place->path, text, folded);
}

static gboolean
matches_glob (Search *search, const FilesPlace *place)
{
  const char *relative = place->path + search->start_length;

  return search->glob == NULL || files_glob_matches (search->glob, relative + (*relative == '/'),
                                                     place->name, search->ignore_case);
}

static void visit (Search *search, const FilesPlace *place, guint depth);

static gboolean
visit_children (Search *search, const FilesPlace *place, guint depth)
{
  GCancellable *cancellable = mcp_request_get_cancellable (search->request);
  g_auto (FilesFd) folder = depth < MAX_DEPTH ? files_place_open_folder (place, NULL) : -1;
  g_autofree char *last = NULL;

  while (folder >= 0)
    {
      g_auto (GStrv) names =
          files_list_names (folder, place->path, last, NAMES_AT_ONCE, cancellable, NULL);
      guint count = 0;

      if (names == NULL)
        break;

      for (; names[count] != NULL && search_goes_on (search); count++)
        {
          g_autofree char *path = g_build_filename (place->path, names[count], NULL);

          if (!g_str_equal (names[count], ".git"))
            visit (search, &(FilesPlace){ path, names[count], folder }, depth + 1);
        }

      if (count < NAMES_AT_ONCE)
        return TRUE;

      g_free (last);
      last = g_strdup (names[count - 1]);
    }

  return FALSE;
}

/* Links are never followed, so the walk can neither leave the root nor go in circles. */
static void
visit (Search *search, const FilesPlace *place, guint depth)
{
  struct stat info;

  if (!files_place_stat (place, &info, NULL))
    return;

  if (matches_glob (search, place))
    {
      if (search->text != NULL && S_ISREG (info.st_mode))
        search_file (search, place);
      else if (search->text == NULL && (depth > 0 || !S_ISDIR (info.st_mode)))
        add_match (search, place->path, 0, NULL);
    }

  if (S_ISDIR (info.st_mode) && !visit_children (search, place, depth))
    search->n_unsearched++;
}

static void
answer (Search *search)
{
  g_autoptr (JsonObject) object = json_object_new ();
  guint count = json_array_get_length (search->matches);
  gint64 next = mcp_request_get_int (search->request, "offset", 0) + count;

  if (count == 0)
    g_string_append (search->listing, "[No matches.]\n");

  json_object_set_boolean_member (object, "truncated", search->state != SEARCH_GOING);
  json_object_set_boolean_member (object, "out_of_time", search->state == SEARCH_OUT_OF_TIME);
  json_object_set_int_member (object, "unsearched", search->n_unsearched);

  if (search->state == SEARCH_PAGE_FULL)
    {
      json_object_set_int_member (object, "next_offset", next);
      g_string_append_printf (
          search->listing, "[Truncated. For more, call again with offset %" G_GINT64_FORMAT ".]\n",
          next);
    }
  if (search->state == SEARCH_OUT_OF_TIME)
    g_string_append (search->listing, "[Truncated: time ran out. Search a smaller folder.]\n");
  if (search->n_unsearched > 0)
    g_string_append_printf (search->listing,
                            "[Not searched, as unreadable, too large or too deep: %u.]\n",
                            search->n_unsearched);

  json_object_set_array_member (object, "matches", json_array_ref (search->matches));
  files_answer (search->request, search->listing->str, object);
}

static gboolean
search_files (McpRequest *request, gpointer user_data, GError **error)
{
  const char *query = mcp_request_get_string (request, "query");
  gboolean ignore_case = mcp_request_get_boolean (request, "ignore_case", FALSE);
  g_autoptr (FilesPlace) place = NULL;
  struct stat info;
  g_auto (Search) search = {
    .files = user_data,
    .request = request,
    .glob = files_glob_new (mcp_request_get_string (request, "pattern")),
    .ignore_case = ignore_case,
    .time_reserve = (1 - TIME_SHARE) * mcp_request_get_time_left (request),
    .to_skip = mcp_request_get_int (request, "offset", 0),
    .matches = json_array_new (),
    .listing = g_string_new (NULL),
  };

  place = files_place_new (search.files, mcp_request_get_string (request, "path"),
                           FILES_PLACE_EXISTING, error);
  if (place == NULL || !files_place_stat (place, &info, error))
    return FALSE;

  if (query != NULL)
    search.text = ignore_case ? fold_case (query) : g_strdup (query);

  search.start_length = strlen (place->path);
  visit (&search, place, 0);
  answer (&search);
  return TRUE;
}

const FilesTool files_search_tool = {
  .name = "search_files",
  .description = "Finds files by name, lines by their text, or both, in a folder and those below "
                 "it. Skips .git, binary files and what links lead to.",
  .input_schema =
      "{ \"type\": \"object\", \"additionalProperties\": false, \"properties\": {"
      "    \"path\": { \"type\": \"string\", \"default\": \".\" },"
      "    \"pattern\": { \"type\": \"string\", \"maxLength\": 1000, \"description\":"
      "      \"Part of a file name, or a glob such as *.c or src/**/*.h\" },"
      "    \"query\": { \"type\": \"string\", \"minLength\": 1, \"maxLength\": 1000,"
      "      \"description\": \"Literal text that a line must contain\" },"
      "    \"ignore_case\": { \"type\": \"boolean\" },"
      "    \"offset\": { \"type\": \"integer\", \"minimum\": 0, \"maximum\": 9007199254740991,"
      "      \"description\": \"The last page's next_offset\" } } }",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = search_files,
};
