/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>
#include <sys/stat.h>
#include <unistd.h>

G_BEGIN_DECLS

/* The settings of one manifest. They never change, so any thread may read them. */
typedef struct
{
  GStrv roots;      /* absolute, as configured */
  GStrv real_roots; /* the same without symbolic links */
  gsize max_bytes;
  gsize max_file_bytes;
} Files;

/* A descriptor that closes itself: g_auto (FilesFd) fd = -1; */
typedef int FilesFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (FilesFd, close, -1)

/* A name in an open folder, known to be inside a root. All access goes through one of these. */
typedef struct
{
  char *path; /* absolute, as the caller knows it */
  char *name;
  int folder;
} FilesPlace;

typedef enum
{
  FILES_PLACE_EXISTING,
  FILES_PLACE_MAKE_FOLDERS,
} FilesPlaceMode;

/* Follows the links in @path, which may also be a file: URI and need not exist. Fails unless it
 * ends inside a root. @absolute, if given, gets the path before links were followed. */
char *files_resolve (const Files *files, const char *path, char **absolute, GError **error);

FilesPlace *files_place_new (const Files *files,
                             const char *path,
                             FilesPlaceMode mode,
                             GError **error);
void files_place_free (FilesPlace *self);

gboolean files_place_stat (const FilesPlace *self, struct stat *info, GError **error);
/* These fail for anything but a regular file, or a folder. */
gboolean files_place_require_file (const FilesPlace *self, const struct stat *info, GError **error);
int files_place_open_file (const FilesPlace *self, struct stat *info, GError **error);
int files_place_open_folder (const FilesPlace *self, GError **error);

/* Sets @error from errno, and returns FALSE. */
gboolean files_fail (const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesPlace, files_place_free)

G_END_DECLS
