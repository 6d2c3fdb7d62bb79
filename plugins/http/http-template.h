/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-body.h"
#include "http-settings.h"

G_BEGIN_DECLS

typedef enum
{
  HTTP_LOCATION_PATH,
  HTTP_LOCATION_QUERY,
  HTTP_LOCATION_HEADER,
  HTTP_LOCATION_COOKIE,
} HttpLocation;

/* One named part of a request. It has either an argument or a pattern. */
typedef struct
{
  HttpLocation location;
  char *name;     /* as the API knows it */
  char *argument; /* the one that is written in @style */
  char *pattern;  /* text with placeholders */
  HttpStyle style;
} HttpParameter;

/* Where the request goes, which decides whether it has the configured credentials. */
typedef enum
{
  HTTP_DESTINATION_API,   /* base_url, or a server that the user trusts as much */
  HTTP_DESTINATION_OTHER, /* another server that the document names */
  HTTP_DESTINATION_WEB,   /* a URL that the model gives, within allow_hosts */
} HttpDestination;

/* How the arguments of a tool become a request. A manifest's declaration and an OpenAPI operation
 * each give one. Once it is complete it does not change, and any thread can fill it. */
typedef struct
{
  char *method;
  HttpDestination destination;
  char *server;       /* NULL for base_url */
  char *url_argument; /* for HTTP_DESTINATION_WEB, in place of the server and the path */
  GStrv path;         /* literal text and the names of arguments, in turn */
  GPtrArray *parameters;
  const char *accept; /* nullable; for when no header is configured */

  char *body_argument; /* either the argument that is the body, */
  char *body_pattern;  /* or the JSON text of a value with placeholders, or neither */
  GPtrArray *formats;  /* HttpBodyFormat, best first */
  char *format_argument;
} HttpTemplate;

HttpTemplate *http_template_new (const char *method);
void http_template_free (HttpTemplate *self);

HttpParameter *http_template_add_parameter (HttpTemplate *self,
                                            HttpLocation location,
                                            const char *name);

/* Whether the settings or the path fix the query parameter @name, so that no argument may set it.
 */
gboolean http_template_fixes_query (const HttpTemplate *self,
                                    const HttpSettings *settings,
                                    const char *name);

/* The argument for the parameter that the API calls @name, or NULL. */
const char *http_template_find_argument (const HttpTemplate *self,
                                         McpTool *tool,
                                         HttpLocation location,
                                         const char *name);

/* Makes the request, or fails with MCP_ERROR_INVALID_ARGUMENTS if a value would be changed or lost.
 * @url is set to its URL, whose query may hold secrets. */
McpUpstreamCall *http_template_fill (const HttpTemplate *self,
                                     const HttpSettings *settings,
                                     McpTool *tool,
                                     JsonObject *arguments,
                                     char **url,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpTemplate, http_template_free)

G_END_DECLS
