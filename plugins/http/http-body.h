/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-media-type.h"
#include "http-style.h"
#include "http-xml.h"

G_BEGIN_DECLS

/* How one member of a form or multipart body is written. */
typedef struct
{
  gboolean has_style;
  HttpStyle style;
  char *content_type; /* nullable */
} HttpField;

/* One media type that a request can have, and what it takes to write a value in it. */
typedef struct
{
  char *media_type;
  HttpSyntax syntax;
  McpSchema *schema;     /* the values that it is for; NULL for all */
  GHashTable *fields;    /* name → HttpField */
  gboolean brackets;     /* an object in a form is name[key]=value by default, rather than JSON */
  GPtrArray *xml_shapes; /* the first is that of the root */
} HttpBodyFormat;

HttpBodyFormat *http_body_format_new (const char *media_type);
void http_body_format_free (HttpBodyFormat *self);

HttpField *http_body_format_add_field (HttpBodyFormat *self, const char *name);

/* The errors of these are MCP_ERROR_INVALID_ARGUMENTS. */

/* The one of @formats that has the media type @wanted or, if that is NULL, the best for @value. */
const HttpBodyFormat *http_body_format_choose (GPtrArray *formats,
                                               const char *wanted,
                                               JsonNode *value,
                                               GError **error);

/* @content_type is set to the header that goes with the body. */
GBytes *http_body_format_write (const HttpBodyFormat *self,
                                JsonNode *value,
                                char **content_type,
                                GError **error);

G_END_DECLS
