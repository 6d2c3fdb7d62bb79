/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_HTTP_AUTHORIZER (mcp_http_authorizer_get_type ())

/* Credentials that can change, such as OAuth tokens. Every request of a client passes through
 * here, and none of them leaves the origin of its endpoint. */
G_DECLARE_INTERFACE (McpHttpAuthorizer, mcp_http_authorizer, MCP, HTTP_AUTHORIZER, GObject)

struct _McpHttpAuthorizerInterface
{
  GTypeInterface parent_interface;

  /* Whether there are credentials that have yet to be read, by a renewal with no @refused.
   * Optional. */
  gboolean (*has_unread) (McpHttpAuthorizer *self);

  /* Adds what credentials there are to a message that is about to be sent. */
  void (*sign) (McpHttpAuthorizer *self, SoupMessage *message);

  /* @refused got 401 or 403. After a success it is signed and sent again, a few times at most; an
   * error becomes MCP_CLIENT_ERROR_UNAUTHORIZED. Several can be under way at once. The client's
   * clocks stand still meanwhile, for up to its input timeout. */
  void (*renew_async) (McpHttpAuthorizer *self,
                       SoupMessage *refused,
                       gboolean may_ask,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data);
  gboolean (*renew_finish) (McpHttpAuthorizer *self, GAsyncResult *result, GError **error);
};

G_END_DECLS
