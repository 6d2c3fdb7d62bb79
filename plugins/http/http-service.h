/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

#include "http-secrets.h"

G_BEGIN_DECLS

/* What the tools of one plugin share. The plugin owns it, and outlives its calls. */
typedef struct
{
  McpUpstream *api; /* for declared tools */
  McpUpstream *web; /* for http_fetch; NULL without allow_hosts */
  char *base_url;   /* without a query or a last slash; NULL if not known */
  char *base_query; /* nullable */
  JsonObject *headers;
  HttpSecrets *secrets;
} HttpService;

/* From the settings of @plugin. */
HttpService *http_service_new (McpPlugin *plugin, GError **error);
void http_service_free (HttpService *self);

gboolean http_service_set_base_url (HttpService *self, const char *url, GError **error);

/* A call to the API, with the configured headers. @target is an encoded path and query. */
McpUpstreamCall *http_service_new_call (HttpService *self,
                                        const char *method,
                                        const char *target,
                                        GError **error);

/* Sends @call through @upstream and answers @request. @uri may be shown, to name a binary reply. */
void http_service_answer (HttpService *self,
                          McpUpstream *upstream,
                          McpUpstreamCall *call,
                          const char *uri,
                          McpRequest *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpService, http_service_free)

G_END_DECLS
