/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-challenge-private.h"

#include <string.h>

/* One header may hold several challenges: Basic realm="a", Bearer scope="b", error=c */
void
mcp_challenge_read (McpChallenge *self, SoupMessageHeaders *response_headers)
{
  const char *header = soup_message_headers_get_list (response_headers, "WWW-Authenticate");
  GSList *items = header != NULL ? soup_header_parse_list (header) : NULL;
  g_autoptr (GString) bearer = g_string_new (NULL);
  gboolean in_bearer = FALSE;
  GHashTable *params;

  for (GSList *l = items; l != NULL; l = l->next)
    {
      const char *item = l->data;
      gsize word = strcspn (item, " \t=");
      const char *rest = item + word + strspn (item + word, " \t");

      if (*rest != '=')
        {
          in_bearer = word == strlen ("Bearer") && g_ascii_strncasecmp (item, "Bearer", word) == 0;
          item = rest;
        }
      if (in_bearer)
        g_string_append_printf (bearer, "%s,", item);
    }

  params = soup_header_parse_param_list (bearer->str);
  self->error = g_strdup (g_hash_table_lookup (params, "error"));
  self->scope = g_strdup (g_hash_table_lookup (params, "scope"));
  self->resource_metadata = g_strdup (g_hash_table_lookup (params, "resource_metadata"));
  soup_header_free_param_list (params);
  soup_header_free_list (items);
}

void
mcp_challenge_clear (McpChallenge *self)
{
  g_clear_pointer (&self->error, g_free);
  g_clear_pointer (&self->scope, g_free);
  g_clear_pointer (&self->resource_metadata, g_free);
}
