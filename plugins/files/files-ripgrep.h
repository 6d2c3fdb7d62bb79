/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Gets a piece of the output, without its separator. Returns FALSE if it wants no more. */
typedef gboolean (*FilesRecordFunc) (const char *record, gpointer data);

typedef struct
{
  const char *program;
  const char *const *arguments;
  const char *folder; /* to run in */
  GBytes *input;      /* nullable */
  double timeout;
  char separator;
  FilesRecordFunc func;
  gpointer data;
} FilesRipgrep;

/* Runs ripgrep and waits for it. *@n_unreadable, if given, grows by the paths that it could not
 * read. Fails with MCP_ERROR_TIMEOUT, or with MCP_ERROR_INVALID_ARGUMENTS if it refuses to search.
 */
gboolean files_ripgrep_run (const FilesRipgrep *options,
                            GCancellable *cancellable,
                            guint *n_unreadable,
                            GError **error);

G_END_DECLS
