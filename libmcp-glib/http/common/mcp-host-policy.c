/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <string.h>

#include "http/common/mcp-address-private.h"
#include "http/common/mcp-host-policy-private.h"
#include "http/common/mcp-url-private.h"
#include "runtime/mcp-error.h"

typedef struct
{
  char *name;             /* "*", "*.suffix" or a whole name; NULL if there is a mask */
  GInetAddressMask *mask; /* an address or a range */
  guint16 port;           /* 0 for any */
} Rule;

struct _McpHostPolicy
{
  GArray *rules;
  gboolean allows_public; /* any public address, also through a proxy */
};

static void
rule_clear (gpointer data)
{
  Rule *rule = data;

  g_clear_pointer (&rule->name, g_free);
  g_clear_object (&rule->mask);
}

static char *
normalize_name (const char *name)
{
  char *ascii = g_hostname_to_ascii (name);

  if (ascii != NULL && g_str_has_suffix (ascii, "."))
    ascii[strlen (ascii) - 1] = '\0';
  return ascii;
}

static gboolean
rule_parse (Rule *rule, const char *entry)
{
  g_autofree char *host = g_strdup (entry);
  g_autofree char *name = NULL;
  char *colon = strrchr (host, ':');
  gboolean wildcard;
  guint64 port;

  if (colon != NULL && (colon == strchr (host, ':') || colon[-1] == ']'))
    {
      if (!g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, &port, NULL))
        return FALSE;
      rule->port = port;
      *colon = '\0';
    }
  if (host[0] == '[' && g_str_has_suffix (host, "]"))
    g_strstrip (g_strdelimit (host, "[]", ' '));

  rule->mask = g_inet_address_mask_new_from_string (host, NULL);
  if (rule->mask != NULL)
    return TRUE;

  if (g_str_equal (host, "*"))
    {
      rule->name = g_steal_pointer (&host);
      return TRUE;
    }

  wildcard = g_str_has_prefix (host, "*.");
  name = normalize_name (wildcard ? host + 2 : host);
  if (name == NULL || !mcp_url_is_host_name (name))
    return FALSE;

  rule->name = g_strconcat (wildcard ? "*." : "", name, NULL);
  return TRUE;
}

McpHostPolicy *
mcp_host_policy_new (const char *const *entries, GError **error)
{
  g_autoptr (McpHostPolicy) self = g_rc_box_new0 (McpHostPolicy);

  self->rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  g_array_set_clear_func (self->rules, rule_clear);

  for (; *entries != NULL; entries++)
    {
      Rule rule = { 0 };

      if (!rule_parse (&rule, *entries))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "\"%s\" is not a host name, *.domain, address or address range", *entries);
          return NULL;
        }
      g_array_append_val (self->rules, rule);
    }

  return g_steal_pointer (&self);
}

McpHostPolicy *
mcp_host_policy_new_public (const char *const *entries, GError **error)
{
  McpHostPolicy *self = mcp_host_policy_new (entries, error);

  if (self != NULL)
    self->allows_public = TRUE;
  return self;
}

gboolean
mcp_host_policy_allows_proxy (McpHostPolicy *self)
{
  return self->allows_public;
}

McpHostPolicy *
mcp_host_policy_ref (McpHostPolicy *self)
{
  return g_rc_box_acquire (self);
}

static void
mcp_host_policy_clear (gpointer data)
{
  g_array_unref (((McpHostPolicy *) data)->rules);
}

void
mcp_host_policy_unref (McpHostPolicy *self)
{
  g_rc_box_release_full (self, mcp_host_policy_clear);
}

static gboolean
lists_address (McpHostPolicy *self, GInetAddress *address, guint16 port)
{
  g_autoptr (GInetAddress) plain = mcp_address_unmap (address);

  for (guint i = 0; i < self->rules->len; i++)
    {
      const Rule *rule = &g_array_index (self->rules, Rule, i);

      if (rule->mask != NULL && (rule->port == 0 || rule->port == port) &&
          g_inet_address_mask_matches (rule->mask, plain))
        return TRUE;
    }

  return FALSE;
}

static gboolean
lists_name (McpHostPolicy *self, const char *name, guint16 port)
{
  for (guint i = 0; i < self->rules->len; i++)
    {
      const Rule *rule = &g_array_index (self->rules, Rule, i);

      if (rule->name == NULL || (rule->port != 0 && rule->port != port))
        continue;
      if (rule->name[0] == '*' ? g_str_has_suffix (name, rule->name + 1)
                               : g_str_equal (name, rule->name))
        return TRUE;
    }

  return FALSE;
}

gboolean
mcp_host_policy_check_host (McpHostPolicy *self, const char *host, guint16 port, GError **error)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);
  g_autofree char *name = normalize_name (host);

  if (address != NULL && lists_address (self, address, port))
    return TRUE;

  if (self->allows_public || (name != NULL && lists_name (self, name, port)))
    return address == NULL || mcp_host_policy_check_address (self, address, port, error);

  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "%s (port %u) is not among the allowed hosts.",
               host, port);
  return FALSE;
}

gboolean
mcp_host_policy_check_address (McpHostPolicy *self,
                               GInetAddress *address,
                               guint16 port,
                               GError **error)
{
  McpAddressClass address_class = mcp_address_classify (address);
  g_autofree char *text = NULL;

  if (address_class == MCP_ADDRESS_PUBLIC || lists_address (self, address, port))
    return TRUE;

  text = g_inet_address_to_string (address);
  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
               "The host is at the %s address %s, which must itself be among the allowed hosts.",
               mcp_address_class_to_string (address_class), text);
  return FALSE;
}
