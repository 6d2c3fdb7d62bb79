/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-policy.h"

G_BEGIN_DECLS

/* A name in a folder, which a call may use and which need not exist. All access goes through one
 * of these, and all of it blocks. */
typedef struct _FilesEntry FilesEntry;

typedef enum
{
  FILES_ENTRY_READ = 0,
  FILES_ENTRY_WRITE = 1 << 0,
  FILES_ENTRY_NO_FOLLOW = 1 << 1, /* if it is a symbolic link, the link itself is meant */
} FilesEntryFlags;

/* @path is what a caller typed: absolute, relative, with ~, or a file: URI. */
FilesEntry *files_entry_new (FilesPolicy *policy,
                             const char *path,
                             FilesEntryFlags flags,
                             GError **error);
void files_entry_free (FilesEntry *self);

/* Absolute: as the caller knows it, and without symbolic links. */
const char *files_entry_get_path (FilesEntry *self);
const char *files_entry_get_real_path (FilesEntry *self);
const char *files_entry_get_name (FilesEntry *self);
/* The open folder that holds it, once files_entry_find() or files_entry_prepare() has worked. */
int files_entry_get_folder (FilesEntry *self);

/* Fails unless it exists. */
gboolean files_entry_find (FilesEntry *self, struct stat *info, GError **error);
/* Makes the folders on the way to it, and gives st_mode 0 if it does not exist. Fails if that
 * would make the look-alike of a name other than that of @replaced, which may be NULL. */
gboolean files_entry_prepare (FilesEntry *self,
                              FilesEntry *replaced,
                              struct stat *info,
                              GError **error);

/* These fail for anything but a regular file, or a folder. @mode is O_RDONLY or the like. */
int files_entry_open_file (FilesEntry *self, int mode, struct stat *info, GError **error);
int files_entry_open_folder (FilesEntry *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesEntry, files_entry_free)

G_END_DECLS
