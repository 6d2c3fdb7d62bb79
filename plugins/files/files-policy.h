/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-io.h"
#include "files-settings.h"

G_BEGIN_DECLS

/* What one call may reach: the roots, less the setting "deny" and the server's own files. All of
 * this blocks. Paths are absolute; a @real one has no symbolic links. */
typedef struct _FilesPolicy FilesPolicy;

FilesPolicy *files_policy_new (const FilesSettings *settings);
void files_policy_free (FilesPolicy *self);
const FilesSettings *files_policy_get_settings (FilesPolicy *self);

/* The innermost root that holds @real, or NULL. */
const char *files_policy_find_root (FilesPolicy *self, const char *real);

/* By the names on the way. @real is inside a root, and need not exist. */
gboolean files_policy_check_path (FilesPolicy *self,
                                  const char *path,
                                  const char *real,
                                  FilesAccess access,
                                  GError **error);
/* By identity, which also finds the server's files behind a hard link or a second mount. */
gboolean files_policy_check_file (FilesPolicy *self,
                                  const char *path,
                                  const struct stat *info,
                                  GError **error);

/* Fails if @real is or holds a root or one of the server's paths, which must stay where they are.
 */
gboolean files_policy_check_movable (FilesPolicy *self, const char *real, GError **error);

/* Whether @path is @folder, or is inside it. */
gboolean files_path_is_within (const char *path, const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesPolicy, files_policy_free)

G_END_DECLS
