/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-entry.h"

G_BEGIN_DECLS

/* Like an McpHandler, on a worker thread. */
typedef gboolean (*FilesHandler) (McpRequest *request, FilesPolicy *policy, GError **error);

typedef struct
{
  const char *name;
  const char *description;
  const char *input_schema; /* JSON with single quotes */
  McpToolHints hints;       /* without READ_ONLY, it is offered only if the roots are writable */
  FilesHandler handler;
} FilesTool;

extern const FilesTool files_read_tool;
extern const FilesTool files_list_tool;
extern const FilesTool files_search_tool;
extern const FilesTool files_write_tool;
extern const FilesTool files_edit_tool;
extern const FilesTool files_create_directory_tool;
extern const FilesTool files_move_tool;
extern const FilesTool files_trash_tool;

G_END_DECLS
