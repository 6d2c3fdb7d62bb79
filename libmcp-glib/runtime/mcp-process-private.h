/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Sends signal @number, or none for 0, once to each process group of @session: programs such as
 * timeout and ninja form groups of their own. Returns whether it has a living process. */
gboolean mcp_process_signal_session (GPid session, int number);

/* "SIGKILL", or NULL for a signal that rarely ends a process. */
const char *mcp_process_get_signal_name (int number);

/* Sets @error, in MCP_ERROR, to what the user has to know about a spawn that failed. */
void mcp_process_explain_failure (const GError *cause,
                                  const char *program,
                                  const char *cwd,
                                  const char *path,
                                  GError **error);

G_END_DECLS
