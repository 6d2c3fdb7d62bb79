/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "openapi-document.h"

G_BEGIN_DECLS

/* Swagger 2.0 in the terms of OpenAPI 3. The results share nodes with @document. */

/* The URL of the server. It is relative if the document names no host. */
char *openapi_swagger_dup_server_url (OpenapiDocument *document);

/* A Parameter Object for @parameter, or NULL if it is a part of the body. */
JsonObject *openapi_swagger_convert_parameter (JsonObject *parameter);

/* A Request Body Object for those of @parameters (JsonObject) that are, or NULL if none is. */
JsonObject *openapi_swagger_convert_body (OpenapiDocument *document,
                                          JsonObject *operation,
                                          GPtrArray *parameters);

/* What @operation has under "consumes" or "produces", or else the document. May be NULL. */
JsonArray *openapi_swagger_get_types (OpenapiDocument *document,
                                      JsonObject *operation,
                                      const char *key);

G_END_DECLS
