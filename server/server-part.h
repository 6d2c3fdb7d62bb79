/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Opens one of the modules that keep heavy libraries out of the program until they are needed.
 * @symbol names a struct that starts with the version of its release, and is what this returns. */
gconstpointer part_load (const char *file_name, const char *symbol, GError **error);

G_END_DECLS
