/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* An OpenAPI or Swagger document in JSON or YAML, with the files that it refers to. Those are read
 * when they are needed, so any function here can block. It owns all nodes that it returns. */
typedef struct _HttpDocument OpenapiDocument;

OpenapiDocument *openapi_document_read (const char *path, GError **error);
void openapi_document_free (OpenapiDocument *self);

/* NULL if it is not an object. */
JsonObject *openapi_document_get_root (OpenapiDocument *self);

/* The object that the "$ref" of @object leads to. It may have a "$ref" of its own. */
JsonObject *openapi_document_follow (OpenapiDocument *self, JsonObject *object, GError **error);

/* The object that @node is, or that its chain of "$ref" ends in. */
JsonObject *openapi_document_resolve (OpenapiDocument *self, JsonNode *node, GError **error);

/* A scalar as it was written, even where YAML makes a number of it, as of 007. NULL for anything
 * else, and for null. */
const char *openapi_document_get_text (OpenapiDocument *self, JsonNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OpenapiDocument, openapi_document_free)

G_END_DECLS
