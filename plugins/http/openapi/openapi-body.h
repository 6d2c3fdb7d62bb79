/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-template.h"
#include "openapi-input.h"

G_BEGIN_DECLS

/* Adds the arguments for the Request Body Object @body to @input, and its formats to @template.
 * Returns which alternative of @input each of those formats takes. */
GArray *openapi_body_map (OpenapiDocument *document,
                          JsonObject *body,
                          OpenapiInput *input,
                          HttpTemplate *template,
                          GError **error);

/* Once the schema of @input is written, lets each format tell which values are for it. */
gboolean openapi_body_finish (GArray *alternatives,
                              OpenapiInput *input,
                              HttpTemplate *template,
                              GError **error);

G_END_DECLS
