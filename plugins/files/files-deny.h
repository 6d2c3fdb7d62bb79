/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

typedef enum
{
  FILES_ACCESS_READ,
  FILES_ACCESS_WRITE,
} FilesAccess;

/* The setting "deny". Any thread may use it. */
typedef struct _FilesDeny FilesDeny;

/* @home is what ~ stands for, without symbolic links. */
FilesDeny *files_deny_new (const char *const *rules, const char *home, GError **error);
void files_deny_free (FilesDeny *self);

/* The rule that forbids @access to the absolute @path itself, or NULL. Its folders are not looked
 * at. */
const char *files_deny_find (const FilesDeny *self, const char *path, FilesAccess access);

G_END_DECLS
