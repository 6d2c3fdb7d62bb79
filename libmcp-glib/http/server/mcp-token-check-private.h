/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-token-check.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* One of @claims and @error is NULL. */
typedef void (*McpTokenCheckDone) (const McpJson *claims, const GError *error, gpointer user_data);

/* @done is called once, from @context, unless the check is cancelled first. */
McpTokenCheck *mcp_token_check_new (const char *token,
                                    GMainContext *context,
                                    McpTokenCheckDone done,
                                    gpointer user_data);
void mcp_token_check_cancel (McpTokenCheck *self);

G_END_DECLS
