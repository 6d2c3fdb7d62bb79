/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* What OpenAPI's "xml" keyword says about one value. Shapes may refer to each other in a circle, so
 * a shape does not own its members. */
typedef struct _HttpXmlShape HttpXmlShape;

struct _HttpXmlShape
{
  char *name; /* these three are nullable */
  char *prefix;
  char *namespace;
  gboolean attribute;
  gboolean wrapped;
  HttpXmlShape *items; /* nullable */
  GPtrArray *keys;     /* in the order of the schema */
  GHashTable *members; /* key → HttpXmlShape */
};

HttpXmlShape *http_xml_shape_new (void);
void http_xml_shape_add_member (HttpXmlShape *self, const char *key, HttpXmlShape *member);
void http_xml_shape_free (HttpXmlShape *self);

/* The errors of these are MCP_ERROR_INVALID_ARGUMENTS, for what XML cannot hold. */

/* @text as it has to stand in an element or an attribute. */
char *http_xml_escape (const char *text, GError **error);

/* A document whose root is @value. It is called @name unless @shape (nullable) has a name. */
char *http_xml_write (const char *name, const HttpXmlShape *shape, JsonNode *value, GError **error);

G_END_DECLS
