/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The glob that @pattern stands for: plain text is part of a name. NULL for NULL. */
char *files_glob_new (const char *pattern);

/* A glob with a slash is held against the relative @path, any other against the file's @name. */
gboolean files_glob_matches (const char *glob,
                             const char *path,
                             const char *name,
                             gboolean ignore_case);

G_END_DECLS
