/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "openapi-document.h"

G_BEGIN_DECLS

/* A schema of a document, seen as one although "$ref" and "allOf" spread it over several objects,
 * its parts. A value has to satisfy every part, so whichever part a keyword is taken from, no valid
 * value is ruled out. */
typedef struct
{
  OpenapiDocument *document;
  GPtrArray *parts; /* JsonObject */
} OpenapiSchema;

/* @node is nullable. These three fail if a reference cannot be followed. */
OpenapiSchema *openapi_schema_new (OpenapiDocument *document, JsonNode *node, GError **error);
/* The schema under a keyword such as "items". */
OpenapiSchema *openapi_schema_new_child (const OpenapiSchema *self,
                                         const char *keyword,
                                         GError **error);
OpenapiSchema *openapi_schema_new_property (const OpenapiSchema *self,
                                            const char *name,
                                            GError **error);
void openapi_schema_free (OpenapiSchema *self);

/* From the first part that has it. */
JsonNode *openapi_schema_get (const OpenapiSchema *self, const char *keyword);
const char *openapi_schema_get_text (const OpenapiSchema *self, const char *keyword);
/* Whether any part has it as true. */
gboolean openapi_schema_has_flag (const OpenapiSchema *self, const char *keyword);

/* Whether "type" is @type, or a list that has it. */
gboolean openapi_schema_has_type (const OpenapiSchema *self, const char *type);
gboolean openapi_schema_is_binary (const OpenapiSchema *self);
/* In the words of any version. */
gboolean openapi_schema_allows_null (const OpenapiSchema *self);

/* The "oneOf" or "anyOf" of one part, or NULL. */
JsonArray *openapi_schema_part_get_branches (JsonObject *part);

/* The names in all parts, each once. They belong to the document. */
GPtrArray *openapi_schema_list_properties (const OpenapiSchema *self);
GPtrArray *openapi_schema_list_required (const OpenapiSchema *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OpenapiSchema, openapi_schema_free)

G_END_DECLS
