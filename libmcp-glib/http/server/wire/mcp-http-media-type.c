/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-connection-private.h"

/* The length of the media type that @value starts with, without its parameters. */
static gsize
get_type_length (const char *value)
{
  return strcspn (value, ";, \t");
}

static gboolean
has_type (const char *value, const char *media_type, gsize length)
{
  return get_type_length (value) == length && g_ascii_strncasecmp (value, media_type, length) == 0;
}

static gboolean
range_covers (const char *range, const char *media_type)
{
  gsize family = strcspn (media_type, "/") + 1;

  return has_type (range, media_type, strlen (media_type)) || has_type (range, "*/*", 3) ||
         (get_type_length (range) == family + 1 && range[family] == '*' &&
          g_ascii_strncasecmp (range, media_type, family) == 0);
}

gboolean
mcp_http_accepts (McpHttpConnection *connection, const char *media_type)
{
  const char *range = mcp_http_get_header (connection, "Accept");

  if (range == NULL)
    return TRUE;

  while (*(range += strspn (range, ", \t")) != '\0')
    {
      gsize length = strcspn (range, ",");
      const char *weight = g_strstr_len (range, length, "q=");

      if (range_covers (range, media_type) &&
          (weight == NULL || g_ascii_strtod (weight + 2, NULL) > 0))
        return TRUE;
      range += length;
    }

  return FALSE;
}

gboolean
mcp_http_has_content_type (McpHttpConnection *connection, const char *media_type)
{
  const char *type = mcp_http_get_header (connection, "Content-Type");

  return type != NULL && has_type (type, media_type, strlen (media_type));
}
