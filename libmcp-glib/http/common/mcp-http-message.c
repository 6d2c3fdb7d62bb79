/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-http-message-private.h"

#include <string.h>

#include "runtime/mcp-error.h"

SoupMessage *
mcp_http_message_new (const char *method, GUri *url, GBytes *body)
{
  SoupMessage *message = soup_message_new_from_uri (method, url);

  soup_message_headers_replace (soup_message_get_request_headers (message), "User-Agent",
                                "mcp-glib/" PACKAGE_VERSION);
  if (body != NULL)
    soup_message_set_request_body_from_bytes (message, NULL, body);
  return message;
}

const char *
mcp_http_message_get_redirect (SoupMessage *message)
{
  switch (soup_message_get_status (message))
    {
    case SOUP_STATUS_MOVED_PERMANENTLY:
    case SOUP_STATUS_FOUND:
    case SOUP_STATUS_SEE_OTHER:
    case SOUP_STATUS_TEMPORARY_REDIRECT:
    case SOUP_STATUS_PERMANENT_REDIRECT:
      return soup_message_headers_get_one (soup_message_get_response_headers (message), "Location");
    default:
      return NULL;
    }
}

gboolean
mcp_http_is_token (const char *text)
{
  return text[0] != '\0' &&
         text[strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~")] == '\0';
}

gboolean
mcp_http_is_bearer_token (const char *token)
{
  for (const char *p = token; *p != '\0'; p++)
    if (!g_ascii_isgraph (*p))
      return FALSE;

  return token[0] != '\0';
}

gboolean
mcp_http_name_is_one_of (const char *name, const char *const *names)
{
  for (; names != NULL && *names != NULL; names++)
    if (g_ascii_strcasecmp (name, *names) == 0)
      return TRUE;

  return FALSE;
}

/* OAuth escapes both parts before it joins them. */
char *
mcp_http_encode_client_secret (const char *client_id, const char *client_secret)
{
  g_autofree char *user = g_uri_escape_string (client_id, NULL, FALSE);
  g_autofree char *password = g_uri_escape_string (client_secret, NULL, FALSE);
  g_autofree char *pair = g_strconcat (user, ":", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", encoded, NULL);
}

static gboolean
has_control_character (const char *text)
{
  for (; *text != '\0'; text++)
    if (g_ascii_iscntrl (*text) && *text != '\t')
      return TRUE;

  return FALSE;
}

gboolean
mcp_headers_set_checked (SoupMessageHeaders *headers,
                         const char *name,
                         const char *value,
                         GError **error)
{
  static const char *const framing[] = {
    "Connection", "Content-Length", "Expect", "Transfer-Encoding", "Upgrade", NULL,
  };

  if (!mcp_http_is_token (name) || mcp_http_name_is_one_of (name, framing))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "\"%s\" is not a header that can be set.", name);
      return FALSE;
    }
  if (has_control_character (value))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The value of the header %s has a line break or another control character.",
                   name);
      return FALSE;
    }

  soup_message_headers_replace (headers, name, value);
  return TRUE;
}

static void
replace_header (const char *name, const char *value, gpointer headers)
{
  soup_message_headers_replace (headers, name, value);
}

void
mcp_headers_merge (SoupMessageHeaders *headers, SoupMessageHeaders *from)
{
  soup_message_headers_foreach (from, replace_header, headers);
}
