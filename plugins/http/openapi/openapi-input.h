/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "openapi-document.h"

G_BEGIN_DECLS

typedef enum
{
  OPENAPI_INPUT_FLAGS_NONE = 0,
  OPENAPI_INPUT_FLAGS_FILES = 1 << 0,       /* a binary string is given as a file */
  OPENAPI_INPUT_FLAGS_MERGE_PATCH = 1 << 1, /* null removes a member, and none is required */
} OpenapiInputFlags;

/* The arguments of an operation, from which the input schema of its tool is written. */
typedef struct _HttpInput OpenapiInput;

OpenapiInput *openapi_input_new (OpenapiDocument *document);
void openapi_input_free (OpenapiInput *self);

/* Returns the name that the argument gets. @description is nullable, and is not copied. */
const char *openapi_input_add_argument (OpenapiInput *self,
                                        const char *wanted,
                                        const char *description,
                                        gboolean required);

/* Lets the argument that was added last take the values of @schema (nullable), besides those that
 * it takes already. Returns the index of this alternative among those of all arguments. */
guint openapi_input_add_alternative (OpenapiInput *self, JsonNode *schema, OpenapiInputFlags flags);

/* A JSON Schema 2020-12 without references that accepts at least what the document does, and that
 * has at most @max_bytes if that can be. @is_partial tells whether members were left out for it. */
JsonObject *openapi_input_write_schema (OpenapiInput *self,
                                        gsize max_bytes,
                                        gboolean *is_partial,
                                        GError **error);

/* What was written for one alternative. */
JsonNode *openapi_input_get_written (OpenapiInput *self, guint alternative);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OpenapiInput, openapi_input_free)

G_END_DECLS
