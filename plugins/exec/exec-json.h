/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "workers.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The whole stdout of a tool with "output": "json", and the answer that is made of it. */
typedef struct _ExecJson ExecJson;

ExecJson *exec_json_new (JsonObject *settings);
void exec_json_free (ExecJson *self);

void exec_json_append (ExecJson *self, GBytes *bytes);

/* Takes @self, and answers with the value. If the command failed or wrote something else, answers
 * with the text of @outcome, its usual result, as an error. */
void exec_json_answer (ExecJson *self, McpRequest *request, McpResult *outcome, Workers *workers);

G_END_DECLS
