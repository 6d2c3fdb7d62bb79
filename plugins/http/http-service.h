/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-pages.h"
#include "http-template.h"
#include "workers.h"

G_BEGIN_DECLS

/* What the tools of one plugin share. References are taken and dropped on the main context. */
typedef struct
{
  HttpSettings *settings;
  McpUpstream *upstreams[HTTP_DESTINATION_WEB + 1];
  Workers *workers;
  HttpPages *pages;
  char *reader; /* the tool that reads @pages, with the prefix; NULL if there is none */
} HttpService;

/* From the settings of @plugin. It reads no file. */
HttpService *http_service_new (McpPlugin *plugin, GError **error);
HttpService *http_service_ref (HttpService *self);
void http_service_unref (HttpService *self);

void http_service_set_authorities (HttpService *self, GTlsDatabase *authorities);

/* Adds the tool that reads on in a reply that was cut. */
gboolean http_service_add_reader (HttpService *self,
                                  McpPlugin *plugin,
                                  const char *name,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpService, http_service_unref)

G_END_DECLS
