/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Getters for JSON of any shape. Each takes NULL, and gives NULL for another type. */
JsonNode *http_json_get (JsonObject *object, const char *key);
JsonObject *http_json_as_object (JsonNode *node);
JsonArray *http_json_as_array (JsonNode *node);
const char *http_json_as_string (JsonNode *node);
JsonObject *http_json_get_object (JsonObject *object, const char *key);
JsonArray *http_json_get_array (JsonObject *object, const char *key);
const char *http_json_get_string (JsonObject *object, const char *key);
gboolean http_json_get_boolean (JsonObject *object, const char *key, gboolean fallback);
guint http_json_count (JsonArray *array);

/* The names in order, which belong to @object. Free the list itself. */
GList *http_json_list_keys (JsonObject *object);

/* A copy that shares no object with @object, except those inside arrays. */
JsonObject *http_json_copy_object (JsonObject *object);

/* A string as it is, anything else as JSON. */
char *http_json_to_text (JsonNode *node);

/* Whether a media type, with or without parameters, is JSON or a URL-encoded form. */
gboolean http_media_type_is_json (const char *type);
gboolean http_media_type_is_form (const char *type);

G_END_DECLS
