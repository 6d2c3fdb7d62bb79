/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The server of an isolated module keeps the deadlines of its calls, since only it can tell the
 * phase and the output so far. Ours steps in when that server has stopped responding. */

/* Gives @request to a server that has @limit seconds for it, counted from @sent_time. */
void proxy_deadline_delegate (McpRequest *request,
                              McpHostServer *server,
                              double limit,
                              gint64 sent_time);
/* Before the answer, for the log of calls, which shows the deadline. */
void proxy_deadline_take_back (McpRequest *request, double limit, gint64 sent_time);

G_END_DECLS
