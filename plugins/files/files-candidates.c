/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-candidates.h"

#include "files-ripgrep.h"

#define MAX_BYTES (64 << 20)
#define PATH_OVERHEAD 64
#define SEARCHED_LABEL " files searched"

typedef struct
{
  FilesCandidates *candidates;
  const FilesQuery *query;
  GString *previous; /* the path, or the folder, of the record before */
  gsize size;
  guint n_counted;
} Reader;

/* What a folder holds comes right after it. */
static int
compare_paths (gconstpointer a, gconstpointer b, gpointer data)
{
  const guchar *p = a, *q = b;

  while (*p == *q && *p != '\0')
    p++, q++;

  return (*p == '/' ? 1 : *p * 2) - (*q == '/' ? 1 : *q * 2);
}

void
files_candidates_init (FilesCandidates *self)
{
  *self = (FilesCandidates){ g_tree_new_full (compare_paths, NULL, g_free, NULL) };
}

void
files_candidates_clear (FilesCandidates *self)
{
  g_clear_pointer (&self->paths, g_tree_unref);
}

void
files_candidates_add (FilesCandidates *self, const char *path)
{
  g_tree_insert (self->paths, g_strdup (path), NULL);
}

/* @path starts with "./". */
static void
consider (Reader *self, const char *path)
{
  if (!files_query_matches_path (self->query, path + 2) ||
      g_tree_lookup_node (self->candidates->paths, path + 2) != NULL)
    return;

  files_candidates_add (self->candidates, path + 2);
  self->size += strlen (path) + PATH_OVERHEAD;
  self->candidates->incomplete = self->size > MAX_BYTES;
}

/* ripgrep lists no folders, so they are taken from the paths of their files. */
static gboolean
on_path (const char *record, gpointer data)
{
  Reader *self = data;
  g_autofree char *path = g_strdup (record);

  if (!g_str_has_prefix (path, "./"))
    return TRUE;

  for (char *slash = path + 1; (slash = strchr (slash + 1, '/')) != NULL; *slash = '/')
    {
      gboolean seen = strncmp (path, self->previous->str, slash + 1 - path) == 0;

      *slash = '\0';
      if (!seen)
        consider (self, path);
    }

  consider (self, path);
  g_string_assign (self->previous, path);
  return !self->candidates->incomplete;
}

/* A file that is searched and not counted is binary. */
static void
read_statistics (Reader *self, const char *text)
{
  const char *number = strstr (text, SEARCHED_LABEL);
  guint64 n_searched;

  if (number == NULL)
    return;

  while (number > text && g_ascii_isdigit (number[-1]))
    number--;
  n_searched = g_ascii_strtoull (number, NULL, 10);
  self->candidates->n_unsearched += (guint) (n_searched - MIN (n_searched, self->n_counted));
}

/* Each file is "PATH\0COUNT\n", so a record is the count of one and then the path of the next. */
static gboolean
on_count (const char *record, gpointer data)
{
  Reader *self = data;
  const char *next = record;

  if (self->previous->len > 0 && strchr (record, '\n') != NULL)
    {
      if (*record != '0')
        consider (self, self->previous->str);
      self->n_counted++;
      next = strchr (record, '\n') + 1;
    }

  if (g_str_has_prefix (next, "./"))
    g_string_assign (self->previous, next);
  else
    read_statistics (self, next);

  return !self->candidates->incomplete;
}

static gboolean
is_here_or_above (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (folder);

  return g_file_test (path, G_FILE_TEST_EXISTS) ||
         (!g_str_equal (parent, folder) && is_here_or_above (parent, name));
}

static GStrv
make_arguments (const FilesQuery *query, gboolean in_repository)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  files_query_add_file_arguments (query, arguments);

  /* In a repository, this would also bring in the rules of the folders above it. */
  if (!in_repository)
    g_strv_builder_add (arguments, "--no-require-git");

  if (query->expression == NULL)
    g_strv_builder_add (arguments, "--files");
  else
    {
      g_strv_builder_add_many (arguments, "--count", "--max-count=1", "--include-zero", "--stats",
                               NULL);
      /* A file that is not UTF-8 may match once it has been decoded. */
      if (!query->only_ascii)
        g_strv_builder_add_many (arguments, "--encoding=utf-8", "--regexp=\\x{FFFD}", NULL);
      files_query_add_line_arguments (query, arguments);
    }

  g_strv_builder_add_many (arguments, "--null", "./", NULL);
  return g_strv_builder_end (arguments);
}

gboolean
files_candidates_find (FilesCandidates *self,
                       const char *ripgrep,
                       const FilesQuery *query,
                       const char *folder,
                       double timeout,
                       GCancellable *cancellable,
                       GError **error)
{
  gboolean in_repository = is_here_or_above (folder, ".git");
  g_auto (GStrv) arguments = make_arguments (query, in_repository);
  g_autoptr (GString) previous = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;
  FilesRipgrep options = {
    .program = ripgrep,
    .arguments = (const char *const *) arguments,
    .folder = folder,
    .timeout = timeout,
    .func = query->expression != NULL ? on_count : on_path,
    .data = &(Reader){ self, query, previous },
  };

  self->has_ignore_rules = !query->no_ignore && (is_here_or_above (folder, ".gitignore") ||
                                                 is_here_or_above (folder, ".ignore"));

  if (files_ripgrep_run (&options, cancellable, &self->n_unsearched, &cause))
    return TRUE;

  self->incomplete = TRUE;
  if (g_error_matches (cause, MCP_ERROR, MCP_ERROR_TIMEOUT))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
