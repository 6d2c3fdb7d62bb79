/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-openapi.h"

G_BEGIN_DECLS

typedef struct
{
  char *path;
  GHashTable *fixed_headers; /* names in lower case that the settings fill, and a model may not */
  gboolean has_base_url;
  JsonObject *root;
} HttpDocument;

/* The object that @node is, or that its chain of $ref leads to. */
JsonObject *http_document_resolve (const HttpDocument *self, JsonNode *node, GError **error);

/* A JSON Schema 2020-12 without references for the OpenAPI schema @node (nullable). It accepts at
 * least what the original does. @budget is how many more subschemas may be written out. */
JsonObject *http_document_convert_schema (const HttpDocument *self,
                                          JsonNode *node,
                                          int *budget,
                                          GError **error);

/* Adds to @declaration where each argument of @operation goes, and returns their schema. */
JsonObject *http_document_map_request (const HttpDocument *self,
                                       const char *path,
                                       JsonObject *item,
                                       JsonObject *operation,
                                       JsonObject *declaration,
                                       GError **error);

/* @text in the characters and the length that every host accepts. */
char *http_make_name (const char *text);

/* The operation under @method in the path item @item. */
HttpOperation *http_operation_new (const HttpDocument *document,
                                   const char *path,
                                   JsonObject *item,
                                   const char *method);
/* One that only says why it failed. Takes @error. */
HttpOperation *http_operation_new_failed (const char *path, GError *error);
void http_operation_free (gpointer data);

G_END_DECLS
