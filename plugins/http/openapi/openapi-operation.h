/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-template.h"
#include "openapi-document.h"

G_BEGIN_DECLS

/* One operation of a document. It shares nothing with the document. */
typedef struct
{
  char *name;
  char *label;   /* "GET /pets" */
  GError *error; /* why it cannot be a tool; then the two below are not valid */
  McpTool *tool;
  HttpTemplate *template;
} OpenapiOperation;

/* Where an operation stands in its document. */
typedef struct
{
  OpenapiDocument *document;
  const char *path;
  JsonObject *item; /* the Path Item Object */
  const char *method;
  JsonObject *definition; /* the Operation Object */
} OpenapiOperationSource;

OpenapiOperation *openapi_operation_new (const char *name, const char *label);
void openapi_operation_free (OpenapiOperation *self);

/* Sets either the tool and the template, or the error. */
void openapi_operation_map (OpenapiOperation *self,
                            const OpenapiOperationSource *source,
                            const HttpSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OpenapiOperation, openapi_operation_free)

G_END_DECLS
