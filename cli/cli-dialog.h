/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* An exchange with the person at the terminal. Its functions block, and give NULL or FALSE at the
 * end of input (Ctrl-D) and when either cancellable fires. */
typedef struct
{
  GCancellable *cancellables[2];
} McpCliDialog;

gboolean mcp_cli_dialog_is_over (McpCliDialog *self);
/* Drops what was typed before there was a question to answer. */
void mcp_cli_dialog_begin (McpCliDialog *self);

char *mcp_cli_dialog_read (McpCliDialog *self, const char *prompt);
/* @preset is what a bare Enter means. */
gboolean mcp_cli_dialog_confirm (McpCliDialog *self,
                                 const char *prompt,
                                 gboolean preset,
                                 gboolean *agreed);
/* Asks for each property of the schema of a form until it is valid, and returns an object. */
JsonNode *mcp_cli_dialog_fill (McpCliDialog *self, JsonObject *schema);

G_END_DECLS
