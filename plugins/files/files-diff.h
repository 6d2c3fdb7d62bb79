/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-buffer.h"

G_BEGIN_DECLS

/* How @buffer differs from @original, the text that it began with, as the hunks of a unified diff.
 * It ends once it is longer than @max_size. */
GString *files_diff_new (const char *original, FilesBuffer *buffer, gsize max_size);

G_END_DECLS
