/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "openapi-schema.h"

G_BEGIN_DECLS

/* Writes into @out the keywords of @schema that speak of a value itself and not of its members, as
 * JSON Schema 2020-12 has them. What cannot be asserted safely is appended to @remarks: a default,
 * a pattern in another dialect, and a list of more than @max_choices. */
void openapi_keywords_convert (const OpenapiSchema *schema,
                               gboolean nullable,
                               guint max_choices,
                               JsonObject *out,
                               GString *remarks);

G_END_DECLS
