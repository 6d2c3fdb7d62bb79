/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-credentials-private.h"

#include "client/mcp-client-error.h"
#include "http/common/mcp-http-message-private.h"
#include "json/mcp-json-writer-private.h"

#define FORMAT_VERSION 1
#define MEMBER(name)                             \
  {                                              \
#name, G_STRUCT_OFFSET(McpCredentials, name) \
  }

static const struct
{
  const char *key;
  glong offset;
} members[] = {
  MEMBER (server),        MEMBER (issuer),       MEMBER (client_id),    MEMBER (client_secret),
  MEMBER (auth_method),   MEMBER (redirect_uri), MEMBER (grant),        MEMBER (access_token),
  MEMBER (refresh_token), MEMBER (scope),        MEMBER (client_scope),
};

static char **
get_member (const McpCredentials *self, gsize index)
{
  return G_STRUCT_MEMBER_P (self, members[index].offset);
}

void
mcp_credentials_clear (McpCredentials *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    g_clear_pointer (get_member (self, i), g_free);
}

void
mcp_credentials_copy (McpCredentials *self, const McpCredentials *other)
{
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    mcp_replace_string (get_member (self, i), *get_member (other, i));
}

void
mcp_credentials_forget_client (McpCredentials *self)
{
  g_clear_pointer (&self->client_id, g_free);
  g_clear_pointer (&self->client_secret, g_free);
  g_clear_pointer (&self->auth_method, g_free);
  g_clear_pointer (&self->redirect_uri, g_free);
  g_clear_pointer (&self->client_scope, g_free);
  g_clear_pointer (&self->access_token, g_free);
  g_clear_pointer (&self->refresh_token, g_free);
}

char *
mcp_credentials_to_string (const McpCredentials *self)
{
  GString *text = g_string_new (NULL);

  mcp_json_begin_object (text, NULL);
  mcp_json_add_int (text, "version", FORMAT_VERSION);
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    mcp_json_add_string (text, members[i].key, *get_member (self, i));
  mcp_json_end_object (text);

  return g_string_free (text, FALSE);
}

static const char *
find_problem (const McpJson *root, const char *server)
{
  const char *token = mcp_json_get_string (root, "access_token");
  gint64 version;

  if (!mcp_json_as_integer (mcp_json_get (root, "version"), &version) ||
      (token != NULL && !mcp_http_is_bearer_token (token)))
    return "are damaged";
  if (version != FORMAT_VERSION)
    return "are in the format of another version of mcp-glib";
  if (g_strcmp0 (mcp_json_get_string (root, "server"), server) != 0)
    return "are for another server";
  return NULL;
}

gboolean
mcp_credentials_parse (McpCredentials *self, const char *text, const char *server, GError **error)
{
  /* A parser's message could quote a secret. */
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_NONE, 0, NULL);
  const McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;
  const char *problem = find_problem (root, server);

  if (problem != NULL)
    {
      g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED,
                   "The saved credentials %s", problem);
      return FALSE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    mcp_replace_string (get_member (self, i), mcp_json_get_string (root, members[i].key));
  return TRUE;
}
