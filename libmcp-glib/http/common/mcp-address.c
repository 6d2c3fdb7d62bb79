/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <string.h>

#include "http/common/mcp-address-private.h"

typedef struct
{
  guint8 bytes[16];
  guint bits;
} Prefix;

typedef struct
{
  Prefix prefix;
  McpAddressClass address_class;
} Range;

/* After IANA's registries of special-purpose addresses. The first match wins. */
static const Range ipv4_ranges[] = {
  { { { 0 }, 8 }, MCP_ADDRESS_RESERVED },
  { { { 10 }, 8 }, MCP_ADDRESS_PRIVATE },
  { { { 100, 64 }, 10 }, MCP_ADDRESS_PRIVATE },
  { { { 127 }, 8 }, MCP_ADDRESS_LOOPBACK },
  { { { 169, 254 }, 16 }, MCP_ADDRESS_LINK_LOCAL },
  { { { 172, 16 }, 12 }, MCP_ADDRESS_PRIVATE },
  { { { 192, 0, 0 }, 24 }, MCP_ADDRESS_RESERVED },
  { { { 192, 0, 2 }, 24 }, MCP_ADDRESS_RESERVED },
  { { { 192, 88, 99 }, 24 }, MCP_ADDRESS_RESERVED },
  { { { 192, 168 }, 16 }, MCP_ADDRESS_PRIVATE },
  { { { 198, 18 }, 15 }, MCP_ADDRESS_RESERVED },
  { { { 198, 51, 100 }, 24 }, MCP_ADDRESS_RESERVED },
  { { { 203, 0, 113 }, 24 }, MCP_ADDRESS_RESERVED },
  { { { 224 }, 3 }, MCP_ADDRESS_RESERVED },
  { { { 0 }, 0 }, MCP_ADDRESS_PUBLIC },
};

static const Range ipv6_ranges[] = {
  { { { [15] = 1 }, 128 }, MCP_ADDRESS_LOOPBACK },
  { { { 0xfc }, 7 }, MCP_ADDRESS_PRIVATE },
  { { { 0xfe, 0x80 }, 10 }, MCP_ADDRESS_LINK_LOCAL },
  { { { 0xfe, 0xc0 }, 10 }, MCP_ADDRESS_PRIVATE },
  { { { 0x20, 0x01 }, 23 }, MCP_ADDRESS_RESERVED },
  { { { 0x20, 0x01, 0x0d, 0xb8 }, 32 }, MCP_ADDRESS_RESERVED },
  { { { 0x3f, 0xff }, 20 }, MCP_ADDRESS_RESERVED },
  { { { 0x20 }, 3 }, MCP_ADDRESS_PUBLIC },
  { { { 0 }, 0 }, MCP_ADDRESS_RESERVED },
};

/* Each of these is followed by an IPv4 address. */
static const Prefix ipv4_mapped = { { [10] = 0xff, [11] = 0xff }, 96 };
static const Prefix nat64 = { { 0x00, 0x64, 0xff, 0x9b }, 96 };
static const Prefix six_to_four = { { 0x20, 0x02 }, 16 };

static gboolean
has_prefix (const guint8 *bytes, const Prefix *prefix)
{
  guint whole = prefix->bits / 8;
  guint rest = prefix->bits % 8;

  return memcmp (bytes, prefix->bytes, whole) == 0 &&
         (rest == 0 || (bytes[whole] ^ prefix->bytes[whole]) >> (8 - rest) == 0);
}

/* The last range of each table matches everything. */
static McpAddressClass
look_up (const guint8 *bytes, const Range *range)
{
  while (!has_prefix (bytes, &range->prefix))
    range++;
  return range->address_class;
}

McpAddressClass
mcp_address_classify (GInetAddress *address)
{
  static const Prefix *const carriers[] = { &ipv4_mapped, &nat64, &six_to_four };
  const guint8 *bytes = g_inet_address_to_bytes (address);

  if (g_inet_address_get_family (address) == G_SOCKET_FAMILY_IPV4)
    return look_up (bytes, ipv4_ranges);

  for (gsize i = 0; i < G_N_ELEMENTS (carriers); i++)
    if (has_prefix (bytes, carriers[i]))
      return look_up (bytes + carriers[i]->bits / 8, ipv4_ranges);

  return look_up (bytes, ipv6_ranges);
}

const char *
mcp_address_class_to_string (McpAddressClass address_class)
{
  static const char *const names[] = {
    [MCP_ADDRESS_PUBLIC] = "public",     [MCP_ADDRESS_LOOPBACK] = "loopback",
    [MCP_ADDRESS_PRIVATE] = "private",   [MCP_ADDRESS_LINK_LOCAL] = "link-local",
    [MCP_ADDRESS_RESERVED] = "reserved",
  };

  return names[address_class];
}

GInetAddress *
mcp_address_unmap (GInetAddress *address)
{
  const guint8 *bytes = g_inet_address_to_bytes (address);

  if (g_inet_address_get_family (address) == G_SOCKET_FAMILY_IPV6 &&
      has_prefix (bytes, &ipv4_mapped))
    return g_inet_address_new_from_bytes (bytes + ipv4_mapped.bits / 8, G_SOCKET_FAMILY_IPV4);

  return g_object_ref (address);
}
