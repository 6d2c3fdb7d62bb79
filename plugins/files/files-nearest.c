/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Two texts are alike as far as they have the same runs of three bytes, white space aside. */

#include "config.h"

#include "files-nearest.h"

#define N_BUCKETS 65536
#define MAX_QUOTE_BYTES 2000

/* Some lines of the text, and how they compare. */
typedef struct
{
  int *lacking; /* for each run, how many more of it the wanted text has */
  gint64 n_runs;
  gint64 n_shared;
} Window;

/* Adds the line at @p if @sign is 1, and takes it out if it is -1. Returns the next line. */
static const char *
move_window (Window *window, const char *p, int sign)
{
  guint32 run = 0;

  for (; *p != '\0' && *p != '\n'; p++)
    if (!g_ascii_isspace (*p))
      {
        int *lacking;

        run = (run << 8 | (guchar) g_ascii_tolower (*p)) & 0xffffff;
        lacking = &window->lacking[(run * 2654435761U >> 16) % N_BUCKETS];
        window->n_shared += sign > 0 ? *lacking > 0 : -(*lacking >= 0);
        window->n_runs += sign;
        *lacking -= sign;
      }

  return p + (*p == '\n');
}

char *
files_quote_nearest (const char *text, const char *wanted)
{
  g_autofree int *lacking = g_new0 (int, N_BUCKETS);
  g_autofree char *quote = NULL;
  g_autofree char *valid = NULL;
  Window window = { lacking };
  const char *start = text, *end = text;
  const char *best_start = NULL, *best_end = NULL;
  guint n_lines = 0, best_line = 0;
  gint64 n_wanted;
  double best = 0;

  for (const char *p = wanted; *p != '\0'; n_lines++)
    p = move_window (&window, p, -1);
  n_wanted = -window.n_runs;
  window.n_runs = window.n_shared = 0;

  for (guint i = 0; i < n_lines; i++)
    end = move_window (&window, end, 1);

  for (guint line = 1; *start != '\0'; line++)
    {
      double score = (double) window.n_shared / (double) (window.n_runs + n_wanted + 1);

      if (score > best)
        {
          best = score;
          best_line = line;
          best_start = start;
          best_end = end;
        }

      start = move_window (&window, start, -1);
      end = move_window (&window, end, 1);
    }

  if (best_start == NULL)
    return g_strdup ("");

  quote = g_strndup (best_start, MIN (best_end - best_start, MAX_QUOTE_BYTES));
  valid = g_utf8_make_valid (quote, -1);
  return g_strdup_printf (" The nearest match starts at line %u:\n%s", best_line, valid);
}
