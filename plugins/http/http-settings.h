/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

#include "http-secrets.h"

G_BEGIN_DECLS

/* What a manifest says about its API. Only the loading of a plugin changes it, so calls can read it
 * from any thread. */
typedef struct
{
  char *base_url;      /* without a query or a last slash; NULL if not known */
  char *base_query;    /* nullable */
  GStrv base_pairs;    /* the names and values of @base_query, in turn */
  GStrv headers;       /* names and values in turn */
  GHashTable *servers; /* a server URL of the document → the one to use */
  gboolean has_oauth;
  gboolean can_fetch;
  gsize page_bytes; /* 0 for no limit */
  gsize max_schema_bytes;
  GPtrArray *reply_headers; /* GPatternSpec, for names in lower case */
  HttpSecrets *secrets;
} HttpSettings;

/* From settings that are valid under settings.schema.json. On failure @bad_key is at fault. */
HttpSettings *http_settings_new (JsonObject *settings, const char **bad_key, GError **error);
void http_settings_free (HttpSettings *self);

gboolean http_settings_set_base_url (HttpSettings *self, const char *url, GError **error);

/* The configured value of a header, or NULL. */
const char *http_settings_get_header (const HttpSettings *self, const char *name);
gboolean http_settings_has_cookie (const HttpSettings *self, const char *name);

/* Gives @call the configured headers. */
gboolean http_settings_apply_headers (const HttpSettings *self,
                                      McpUpstreamCall *call,
                                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpSettings, http_settings_free)

G_END_DECLS
