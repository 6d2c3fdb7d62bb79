/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The open questions of one call that stays pending at the server, for a client that cannot be
 * asked the way they came: that of another era, or one of several. It is asked by replay. */
typedef struct _ProxyQuestions ProxyQuestions;

ProxyQuestions *proxy_questions_new (void);
void proxy_questions_free (ProxyQuestions *self);

void proxy_questions_add (ProxyQuestions *self, McpInquiry *inquiry);
/* Gives the server the answers that @request has. Fails with MCP_ERROR_INPUT_REQUIRED if the client
 * has yet to be asked. */
gboolean proxy_questions_settle (ProxyQuestions *self, McpRequest *request, GError **error);

G_END_DECLS
