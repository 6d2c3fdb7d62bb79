/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* A file that is missing is empty. */
GString *mcp_config_file_read (const char *path, GError **error);

/* Replaces the file, or what it links to, atomically and with the same permissions. Before that,
 * @old_text goes to a new file beside it, whose path is put in @backup; NULL if there was none. */
gboolean mcp_config_file_write (const char *path,
                                const GString *old_text,
                                const GString *new_text,
                                char **backup,
                                GError **error);

/* Prints the lines that differ. The rest of the file may hold other servers' secrets. */
void mcp_config_file_print_change (const GString *old_text, const GString *new_text);

G_END_DECLS
