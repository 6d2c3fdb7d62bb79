/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-resolved-host-private.h"

#include <netdb.h>

#include "http/common/mcp-url-private.h"

/* An enumerator over addresses that are already known. */

G_DECLARE_FINAL_TYPE (McpAddressList, mcp_address_list, MCP, ADDRESS_LIST, GSocketAddressEnumerator)

struct _McpAddressList
{
  GSocketAddressEnumerator parent_instance;

  GPtrArray *addresses;
  guint position;
};

G_DEFINE_FINAL_TYPE (McpAddressList, mcp_address_list, G_TYPE_SOCKET_ADDRESS_ENUMERATOR)

static GSocketAddress *
mcp_address_list_next (GSocketAddressEnumerator *enumerator,
                       GCancellable *cancellable,
                       GError **error)
{
  McpAddressList *self = MCP_ADDRESS_LIST (enumerator);

  if (self->position == self->addresses->len)
    return NULL;
  return g_object_ref (g_ptr_array_index (self->addresses, self->position++));
}

static void
mcp_address_list_finalize (GObject *object)
{
  g_ptr_array_unref (MCP_ADDRESS_LIST (object)->addresses);

  G_OBJECT_CLASS (mcp_address_list_parent_class)->finalize (object);
}

static void
mcp_address_list_class_init (McpAddressListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_address_list_finalize;
  G_SOCKET_ADDRESS_ENUMERATOR_CLASS (klass)->next = mcp_address_list_next;
}

static void
mcp_address_list_init (McpAddressList *self)
{
}

/* The host. It has to be a GNetworkAddress, from which TLS takes the name to verify. */

struct _McpResolvedHost
{
  GNetworkAddress parent_instance;

  GPtrArray *addresses; /* GInetSocketAddress */
};

static void connectable_iface_init (GSocketConnectableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (McpResolvedHost,
                               mcp_resolved_host,
                               G_TYPE_NETWORK_ADDRESS,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SOCKET_CONNECTABLE,
                                                      connectable_iface_init))

static GSocketConnectableIface *parent_iface;

static GSocketAddressEnumerator *
mcp_resolved_host_enumerate (GSocketConnectable *connectable)
{
  McpResolvedHost *self = MCP_RESOLVED_HOST (connectable);
  McpAddressList *list;

  if (self->addresses->len == 0)
    return parent_iface->enumerate (connectable);

  list = g_object_new (mcp_address_list_get_type (), NULL);
  list->addresses = g_ptr_array_ref (self->addresses);
  return G_SOCKET_ADDRESS_ENUMERATOR (list);
}

static void
connectable_iface_init (GSocketConnectableIface *iface)
{
  parent_iface = g_type_interface_peek_parent (iface);
  iface->enumerate = mcp_resolved_host_enumerate;
}

static void
mcp_resolved_host_finalize (GObject *object)
{
  g_ptr_array_unref (MCP_RESOLVED_HOST (object)->addresses);

  G_OBJECT_CLASS (mcp_resolved_host_parent_class)->finalize (object);
}

static void
mcp_resolved_host_class_init (McpResolvedHostClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_resolved_host_finalize;
}

static void
mcp_resolved_host_init (McpResolvedHost *self)
{
  self->addresses = g_ptr_array_new_with_free_func (g_object_unref);
}

McpResolvedHost *
mcp_resolved_host_new (GUri *url)
{
  return g_object_new (MCP_TYPE_RESOLVED_HOST, "hostname", g_uri_get_host (url), "port",
                       (guint) mcp_url_get_port (url), "scheme", g_uri_get_scheme (url), NULL);
}

static GList *
ask_system (const char *name, GError **error)
{
  const struct addrinfo hints = { .ai_flags = AI_ADDRCONFIG, .ai_socktype = SOCK_STREAM };
  struct addrinfo *found;
  GList *addresses = NULL;
  int code = getaddrinfo (name, NULL, &hints, &found);

  if (code != 0)
    {
      g_set_error (error, G_RESOLVER_ERROR,
                   code == EAI_AGAIN ? G_RESOLVER_ERROR_TEMPORARY_FAILURE
                                     : G_RESOLVER_ERROR_NOT_FOUND,
                   "Error resolving “%s”: %s", name, gai_strerror (code));
      return NULL;
    }

  for (const struct addrinfo *info = found; info != NULL; info = info->ai_next)
    {
      g_autoptr (GSocketAddress) address =
          g_socket_address_new_from_native (info->ai_addr, info->ai_addrlen);

      addresses = g_list_prepend (addresses, g_object_ref (g_inet_socket_address_get_address (
                                                 G_INET_SOCKET_ADDRESS (address))));
    }

  freeaddrinfo (found);
  return g_list_reverse (addresses);
}

/* GIO's own resolver would hand the name to a small pool of threads that the whole process shares,
 * even when it is called synchronously, so that a few slow names delay everything else. */
static GList *
find_addresses (const char *name, GCancellable *cancellable, GError **error)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();

  if (g_str_equal (G_OBJECT_TYPE_NAME (resolver), "GThreadedResolver") &&
      !g_hostname_is_ip_address (name) && !mcp_host_is_loopback (name))
    return ask_system (name, error);

  return g_resolver_lookup_by_name (resolver, name, cancellable, error);
}

gboolean
mcp_resolved_host_look_up (McpResolvedHost *self,
                           McpHostPolicy *policy,
                           GCancellable *cancellable,
                           GError **error)
{
  GNetworkAddress *host = G_NETWORK_ADDRESS (self);
  guint16 port = g_network_address_get_port (host);
  g_autoptr (GError) failure = NULL;
  g_autolist (GInetAddress) found =
      find_addresses (g_network_address_get_hostname (host), cancellable, &failure);

  for (GList *l = found; l != NULL; l = l->next)
    if (policy == NULL ||
        mcp_host_policy_check_address (policy, l->data, port, failure == NULL ? &failure : NULL))
      g_ptr_array_add (self->addresses, g_inet_socket_address_new (l->data, port));

  if (self->addresses->len == 0)
    g_propagate_error (error, g_steal_pointer (&failure));
  return self->addresses->len > 0;
}
