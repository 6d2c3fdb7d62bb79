/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "openapi-operation.h"

G_BEGIN_DECLS

/* Reads an OpenAPI or Swagger document, and appends an OpenapiOperation for each of its operations
 * to
 * @operations. If @settings has no base URL it gets the document's. This blocks. */
gboolean openapi_paths_read (const char *path,
                             HttpSettings *settings,
                             GQueue *operations,
                             GError **error);

G_END_DECLS
