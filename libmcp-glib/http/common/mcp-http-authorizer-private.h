/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_HTTP_AUTHORIZER (mcp_http_authorizer_get_type ())

/* Credentials that can change, such as OAuth tokens. They are given only to requests that have not
 * left the origin that they were made for. */
G_DECLARE_INTERFACE (McpHttpAuthorizer, mcp_http_authorizer, MCP, HTTP_AUTHORIZER, GObject)

struct _McpHttpAuthorizerInterface
{
  GTypeInterface parent_interface;

  /* Whether a renewal with no @refused has to come before the next request. Optional. */
  gboolean (*needs_renewal) (McpHttpAuthorizer *self);

  /* Adds what credentials there are to a message that is about to be sent. */
  void (*sign) (McpHttpAuthorizer *self, SoupMessage *message);

  /* @refused, unless it is NULL, got 401 or 403. After a success it is signed and sent again, a few
   * times at most. Several renewals can be under way at once. */
  void (*renew_async) (McpHttpAuthorizer *self,
                       SoupMessage *refused,
                       gboolean may_ask,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data);
  gboolean (*renew_finish) (McpHttpAuthorizer *self, GAsyncResult *result, GError **error);
};

gboolean mcp_http_authorizer_needs_renewal (McpHttpAuthorizer *self);
void mcp_http_authorizer_sign (McpHttpAuthorizer *self, SoupMessage *message);
void mcp_http_authorizer_renew_async (McpHttpAuthorizer *self,
                                      SoupMessage *refused,
                                      gboolean may_ask,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
gboolean mcp_http_authorizer_renew_finish (McpHttpAuthorizer *self,
                                           GAsyncResult *result,
                                           GError **error);

G_END_DECLS
