/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @path, a PATH or NULL, without its relative folders. With those, a working directory could choose
 * what the name of a program means. */
char *program_search_clean_path (const char *path);

/* The file that @name, which has no slash, stands for in @path, or NULL. It blocks. */
char *program_search_find (const char *name, const char *path);

G_END_DECLS
