/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-template.h"
#include "openapi-document.h"

G_BEGIN_DECLS

/* The URL of the document's own first server, or NULL unless it is absolute. */
char *openapi_server_dup_main (OpenapiDocument *document);

/* Sets the destination and the server of @template, for an operation that has the list @servers of
 * its own. */
gboolean openapi_server_choose (OpenapiDocument *document,
                                JsonArray *servers,
                                const HttpSettings *settings,
                                HttpTemplate *template,
                                GError **error);

G_END_DECLS
