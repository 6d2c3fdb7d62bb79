/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-service.h"

G_BEGIN_DECLS

/* One operation of an OpenAPI document, as if a manifest had declared it. */
typedef struct
{
  char *name;
  char *label;             /* "GET /pets" */
  GError *error;           /* why it cannot be a tool; then the rest is not valid */
  JsonNode *tool;          /* the definition that clients see */
  JsonObject *declaration; /* in the keys of tool.schema.json */
} HttpOperation;

typedef struct
{
  char *server_url; /* NULL unless it is absolute */
  GPtrArray *operations;
} HttpApi;

/* Reads and maps the document on a thread. @service is not used after this returns. */
void http_api_load_async (const char *path,
                          const HttpService *service,
                          GAsyncReadyCallback callback,
                          gpointer user_data);
HttpApi *http_api_load_finish (GAsyncResult *result, GError **error);
void http_api_free (HttpApi *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpApi, http_api_free)

G_END_DECLS
