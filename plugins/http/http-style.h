/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* OpenAPI's ways to write a value into a URL, a header or a form. */
typedef enum
{
  HTTP_STYLE_SIMPLE,
  HTTP_STYLE_LABEL,
  HTTP_STYLE_MATRIX,
  HTTP_STYLE_FORM,
  HTTP_STYLE_SPACE_DELIMITED,
  HTTP_STYLE_PIPE_DELIMITED,
  HTTP_STYLE_TAB_DELIMITED, /* Swagger's "tsv" */
  HTTP_STYLE_DEEP_OBJECT,
  HTTP_STYLE_JSON, /* a parameter with "content" */
} HttpStyleKind;

typedef struct
{
  HttpStyleKind kind;
  gboolean explode;
  gboolean allow_reserved;
} HttpStyle;

/* From the members "style", "explode" and "allowReserved". Returns FALSE for an unknown style. */
gboolean http_style_init (HttpStyle *self, JsonObject *definition, HttpStyleKind fallback);

/* Each of these writes @value so that the server reads the same value back, or fails with
 * MCP_ERROR_INVALID_ARGUMENTS. */

gboolean http_style_append_to_path (const HttpStyle *self,
                                    GString *path,
                                    const char *name,
                                    JsonNode *value,
                                    GError **error);

/* Appends percent-encoded pairs, joined by "&". An empty array or object may give none. */
gboolean http_style_append_to_query (const HttpStyle *self,
                                     GString *query,
                                     const char *name,
                                     JsonNode *value,
                                     GError **error);

char *http_style_write_header (const HttpStyle *self,
                               const char *name,
                               JsonNode *value,
                               GError **error);

void http_query_append (GString *query, const char *name, const char *value);

/* The decoded names and values of @query (nullable), in turn. */
GStrv http_query_split (const char *query);

G_END_DECLS
