/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-entry.h"

G_BEGIN_DECLS

/* Gives the file of @entry, which is known to be missing, this content. This blocks. */
gboolean files_store_new (FilesEntry *entry,
                          GBytes *content,
                          GCancellable *cancellable,
                          GError **error);

/* Replaces the content of a file, and keeps all else about it. With @expected, fails unless that
 * is what the file still holds. This blocks. */
gboolean files_store_replace (FilesEntry *entry,
                              GBytes *content,
                              GBytes *expected,
                              GCancellable *cancellable,
                              GError **error);

G_END_DECLS
