/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The first document of a YAML stream, with the scalars of YAML 1.2, aliases and merge keys. An
 * error starts with the line and column.
 *
 * Each number and boolean is added to @texts, with a reference, and how it was written. @weight
 * counts what was read against a limit that several files share. */
JsonNode *openapi_yaml_parse (const char *text, GHashTable *texts, gsize *weight, GError **error);

G_END_DECLS
