/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-transport-private.h"

G_DEFINE_ABSTRACT_TYPE (McpClientTransport, mcp_client_transport, G_TYPE_OBJECT)

static void
mcp_client_transport_class_init (McpClientTransportClass *klass)
{
}

static void
mcp_client_transport_init (McpClientTransport *self)
{
}
