/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Reads the NAME=value lines of a .env file as editors do, expanding nothing. Gives names and
 * values in turn. An error quotes nothing of the file. */
char **mcp_env_file_read (const char *path, GError **error);

G_END_DECLS
