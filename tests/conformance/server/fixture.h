/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the scenarios of the official conformance runner expect a server to offer. */

#pragma once

#include <mcp-glib-http.h>

G_BEGIN_DECLS

/* JSON text without the backslashes. */
#define JSON(...) #__VA_ARGS__

/* A form with one required field. */
#define FORM(field, kind)                              \
  "{\"type\":\"object\",\"required\":[\"" field "\"]," \
  "\"properties\":{\"" field "\":{\"type\":\"" kind "\"}}}"

typedef struct
{
  const char *name;
  const char *description;
  McpHandler handler;
  gconstpointer data;
  const char *schema;
} FixtureTool;

void fixture_add_tools (McpServer *server, const FixtureTool *tools, gsize n_tools);
/* Takes @prompt. */
void fixture_add_prompt (McpServer *server,
                         McpPrompt *prompt,
                         McpHandler handler,
                         gconstpointer data);

/* These answer and return TRUE. */
gboolean fixture_return_printf (McpRequest *request, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Takes the contents. */
gboolean fixture_return_contents (McpRequest *request,
                                  McpContent *first,
                                  ...) G_GNUC_NULL_TERMINATED;
/* A handler whose data is its answer. */
gboolean fixture_say (McpRequest *request, gpointer text, GError **error);

/* Takes @question. Returns the answer as JSON text. */
char *fixture_ask (McpRequest *request, const char *key, McpQuestion *question, GError **error);

GBytes *fixture_new_png (void);
McpContent *fixture_new_image (void);

void fixture_add_plain_tools (McpServer *server);
void fixture_add_asking (McpServer *server);
void fixture_add_tasks (McpServer *server);
void fixture_add_resources (McpServer *server);
void fixture_add_prompts (McpServer *server);

G_END_DECLS
