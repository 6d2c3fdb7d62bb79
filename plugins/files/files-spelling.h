/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* How near a name in a folder is to one that was typed and is not there. */
typedef enum
{
  FILES_SPELLING_OTHER,
  FILES_SPELLING_SIMILAR,    /* but for case, accents and the like */
  FILES_SPELLING_LOOK_ALIKE, /* but for the kind of space, quote or dash, or what is invisible */
  FILES_SPELLING_SAME,       /* canonically equivalent in Unicode */
} FilesSpelling;

/* The name in @folder that is nearest to @typed, or NULL. One of several that are the same counts
 * as a look-alike. This blocks. */
char *files_spelling_find (const char *folder, const char *typed, FilesSpelling *spelling);

/* @name with \uXXXX for what is not ASCII, so that a reader sees how it is spelt. */
char *files_spelling_escape (const char *name);

G_END_DECLS
