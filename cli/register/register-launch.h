/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* The absolute path of a program: of mcp-glib-server beside this one, or of any in the PATH. */
char *mcp_launch_find_program (const char *name, GError **error);

/* @command as a host must run it, from another folder and with another PATH. If it is NULL or
 * starts with an option, the program is mcp-glib-server. */
GStrv mcp_launch_resolve (const char *const *command, GError **error);

G_END_DECLS
