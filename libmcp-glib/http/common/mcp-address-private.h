/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_ADDRESS_PUBLIC,
  MCP_ADDRESS_LOOPBACK,
  MCP_ADDRESS_PRIVATE,
  MCP_ADDRESS_LINK_LOCAL,
  MCP_ADDRESS_RESERVED,
} McpAddressClass;

/* Where a packet for @address would end up. An IPv6 address that stands for an IPv4 one is
 * classed as that one. None of these functions touches the network. */
McpAddressClass mcp_address_classify (GInetAddress *address);

const char *mcp_address_class_to_string (McpAddressClass address_class);

/* A new reference to the IPv4 address behind ::ffff:a.b.c.d, else to @address. */
GInetAddress *mcp_address_unmap (GInetAddress *address);

G_END_DECLS
