/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <libsoup/soup.h>
#include <string.h>

#include "http/common/mcp-address-private.h"
#include "http/common/mcp-url-private.h"
#include "runtime/mcp-error.h"

/* A part of a path that is this long may be a key. */
#define SECRET_LENGTH 16

gboolean
mcp_url_is_host_name (const char *ascii)
{
  return ascii[0] != '\0' &&
         ascii[strspn (ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._")] == '\0';
}

static const char *
find_fault (GUri *url)
{
  const char *host;

  if (url == NULL)
    return "is malformed or lacks a scheme";
  if (!g_str_equal (g_uri_get_scheme (url), "http") &&
      !g_str_equal (g_uri_get_scheme (url), "https"))
    return "must start with http:// or https://";

  host = g_uri_get_host (url);
  if (host == NULL || !(mcp_url_is_host_name (host) || g_hostname_is_ip_address (host)))
    return "has no valid host";
  if (g_uri_get_port (url) == 0)
    return "has no valid port";
  if (g_uri_get_userinfo (url) != NULL)
    return "must not hold a user name or password; use an Authorization header";

  return NULL;
}

GUri *
mcp_url_parse (GUri *base, const char *text, GError **error)
{
  /* GUri lets spaces and line breaks through, and libsoup would send them as they are. */
  g_autofree char *escaped = g_uri_escape_string (
      text,
      G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
      FALSE);
  g_autoptr (GUri) url = g_uri_parse_relative (base, escaped, SOUP_HTTP_URI_FLAGS, NULL);
  const char *fault = find_fault (url);

  if (fault != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "The URL %s.", fault);
      return NULL;
    }

  return g_steal_pointer (&url);
}

static guint16
get_default_port (GUri *url)
{
  return g_str_equal (g_uri_get_scheme (url), "https") ? 443 : 80;
}

guint16
mcp_url_get_port (GUri *url)
{
  return g_uri_get_port (url) > 0 ? g_uri_get_port (url) : get_default_port (url);
}

char *
mcp_url_dup_origin (GUri *url)
{
  g_autofree char *host = g_ascii_strdown (g_uri_get_host (url), -1);
  int port = mcp_url_get_port (url) != get_default_port (url) ? g_uri_get_port (url) : -1;

  return g_uri_join (G_URI_FLAGS_NONE, g_uri_get_scheme (url), NULL, host, port, "", NULL, NULL);
}

gboolean
mcp_host_is_loopback (const char *host)
{
  g_autofree char *name = g_ascii_strdown (host, -1);
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (name);

  if (address != NULL)
    return mcp_address_classify (address) == MCP_ADDRESS_LOOPBACK;

  return g_str_equal (name, "localhost") || g_str_has_suffix (name, ".localhost");
}

gboolean
mcp_url_is_loopback (GUri *url)
{
  return mcp_host_is_loopback (g_uri_get_host (url));
}

gboolean
mcp_url_is_secure (GUri *url)
{
  return g_str_equal (g_uri_get_scheme (url), "https") || mcp_url_is_loopback (url);
}

GUri *
mcp_url_resolve_on_origin (GUri *base, const char *reference)
{
  g_autoptr (GUri) url = mcp_url_parse (base, reference, NULL);
  g_autofree char *ours = mcp_url_dup_origin (base);
  g_autofree char *theirs = url != NULL ? mcp_url_dup_origin (url) : NULL;

  return g_strcmp0 (ours, theirs) == 0 ? g_steal_pointer (&url) : NULL;
}

char *
mcp_url_describe_redirect (GUri *from, GUri *to)
{
  g_autofree char *origin = mcp_url_dup_origin (to);
  g_auto (GStrv) segments = g_strsplit (g_uri_get_path (to), "/", -1);
  GString *text = g_string_new (origin);

  for (gsize i = 0; segments[i] != NULL; i++)
    {
      gboolean hidden = strlen (segments[i]) >= SECRET_LENGTH &&
                        strstr (g_uri_get_path (from), segments[i]) != NULL;

      g_string_append_printf (text, "%s%.200s", i > 0 ? "/" : "", hidden ? "…" : segments[i]);
    }

  return g_string_free (text, FALSE);
}
