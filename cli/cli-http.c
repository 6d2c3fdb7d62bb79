/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-http.h"
#include "runtime/mcp-paths-private.h"

#define MAX_HEADER_FILE (64 * 1024)

void
mcp_cli_http_add_options (McpCliHttp *self, GOptionContext *options)
{
  const GOptionEntry entries[] = {
    { "url", 0, 0, G_OPTION_ARG_FILENAME, &self->url, N_ ("Use the server at a URL"), N_ ("URL") },
    { "ca-file", 0, 0, G_OPTION_ARG_FILENAME, &self->ca_file,
      N_ ("Trust these certificates, not the system’s"), N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
}

void
mcp_cli_http_add_header_options (McpCliHttp *self, GOptionContext *options)
{
  const GOptionEntry entries[] = {
    { "header", 'H', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->header_options,
      N_ ("Send “Name: value”, or each line of “@FILE”"), N_ ("HEADER") },
    { "token-file", 0, 0, G_OPTION_ARG_FILENAME, &self->token_file,
      N_ ("Send the bearer token in this file"), N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
}

void
mcp_cli_http_clear (McpCliHttp *self)
{
  g_clear_pointer (&self->url, g_free);
  g_clear_pointer (&self->header_options, g_strfreev);
  g_clear_pointer (&self->token_file, g_free);
  g_clear_pointer (&self->ca_file, g_free);
  g_clear_pointer (&self->headers, json_object_unref);
}

gboolean
mcp_cli_http_check (McpCliHttp *self, GError **error)
{
  if (self->url == NULL &&
      (self->header_options != NULL || self->token_file != NULL || self->ca_file != NULL))
    return mcp_cli_usage_error (error, _ ("--header, --token-file and --ca-file need --url"));

  return TRUE;
}

#ifdef HAVE_HTTP

/* No message may quote the line, which can be a secret in the wrong place. */
static gboolean
add_header (McpCliHttp *self, McpHttpEndpoint *endpoint, const char *line, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (line, ":", 2);

  if (g_strv_length (parts) != 2)
    return mcp_cli_usage_error (error, _ ("A header must be “Name: value”"));

  if (!mcp_http_endpoint_set_header (endpoint, parts[0], g_strstrip (parts[1]), error))
    return FALSE;

  json_object_set_string_member (self->headers, parts[0], parts[1]);
  return TRUE;
}

static gboolean
add_header_option (McpCliHttp *self, McpHttpEndpoint *endpoint, const char *option, GError **error)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (option[0] != '@')
    return add_header (self, endpoint, option, error);

  text = mcp_cli_read_file (option + 1, MAX_HEADER_FILE, error);
  if (text == NULL)
    return FALSE;

  lines = g_strsplit (text, "\n", -1);
  for (gsize i = 0; lines[i] != NULL; i++)
    if (g_strstrip (lines[i])[0] != '\0' && !add_header (self, endpoint, lines[i], error))
      return FALSE;

  return TRUE;
}

static gboolean
add_token (McpCliHttp *self, McpHttpEndpoint *endpoint, GError **error)
{
  g_autofree char *token = mcp_cli_read_file (self->token_file, MAX_HEADER_FILE, error);
  g_autofree char *line = NULL;

  if (token == NULL)
    return FALSE;

  if (g_strstrip (token)[0] == '\0' || strpbrk (token, " \t\r\n") != NULL)
    return mcp_cli_usage_error (error, _ ("%s must hold one token"), self->token_file);

  line = g_strconcat ("Authorization: Bearer ", token, NULL);
  return add_header (self, endpoint, line, error);
}

/* For the whole process, so that it also holds in the module behind "connect". */
static gboolean
trust (const char *ca_file, GError **error)
{
  g_autofree char *expanded = mcp_path_expand_home (ca_file);
  g_autofree char *path = g_canonicalize_filename (expanded, NULL);
  g_autoptr (GTlsCertificate) first = g_tls_certificate_new_from_file (path, error);
  g_autoptr (GTlsDatabase) database = first != NULL ? g_tls_file_database_new (path, error) : NULL;

  if (database != NULL)
    g_tls_backend_set_default_database (g_tls_backend_get_default (), database);
  else
    g_prefix_error (error, "%s: ", ca_file);

  return database != NULL;
}

static McpHttpEndpoint *
create_endpoint (McpCliHttp *self, GError **error)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (self->url, error);

  if (endpoint == NULL)
    return NULL;

  if (self->headers == NULL)
    self->headers = json_object_new ();

  for (gsize i = 0; self->header_options != NULL && self->header_options[i] != NULL; i++)
    if (!add_header_option (self, endpoint, self->header_options[i], error))
      return NULL;

  if ((self->token_file != NULL && !add_token (self, endpoint, error)) ||
      (self->ca_file != NULL && !trust (self->ca_file, error)))
    return NULL;

  return g_steal_pointer (&endpoint);
}

McpHttpEndpoint *
mcp_cli_http_create_endpoint (McpCliHttp *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (McpHttpEndpoint) endpoint = create_endpoint (self, &cause);

  if (endpoint == NULL)
    {
      mcp_cli_blame_usage (error, cause);
      return NULL;
    }

  mcp_http_endpoint_enable_oauth (endpoint, TRUE);
  return g_steal_pointer (&endpoint);
}

McpClient *
mcp_cli_http_create_client (McpCliHttp *self, GError **error)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_cli_http_create_endpoint (self, error);

  return endpoint != NULL ? mcp_http_endpoint_create_client (endpoint) : NULL;
}

#else

McpClient *
mcp_cli_http_create_client (McpCliHttp *self, GError **error)
{
  mcp_cli_usage_error (error, _ ("This mcp-glib was built without HTTP"));
  return NULL;
}

#endif
