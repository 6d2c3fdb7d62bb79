/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-http.h"
#include "cli-terminal.h"

#ifdef HAVE_HTTP

#define MAX_SECRET_FILE 4096

typedef struct
{
  McpCliHttp http;
  GStrv scopes;
  char *client_id;
  char *secret_file;
  char *metadata_url;
  char *issuer;
  int port;
  gboolean client_credentials;
  gboolean no_browser;
  gboolean logout;

  McpHttpEndpoint *endpoint;
  McpOAuth *oauth;
  GAsyncResult *result;
} Login;

static void
login_clear (Login *self)
{
  if (self->oauth != NULL)
    g_signal_handlers_disconnect_by_data (self->oauth, self);

  g_clear_object (&self->result);
  g_clear_object (&self->endpoint);
  mcp_cli_http_clear (&self->http);
  g_strfreev (self->scopes);
  g_free (self->client_id);
  g_free (self->secret_file);
  g_free (self->metadata_url);
  g_free (self->issuer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Login, login_clear)

static gboolean
parse (Login *self, McpCli *cli, GError **error)
{
  const GOptionEntry entries[] = {
    { "scope", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->scopes, N_ ("Also ask for SCOPE"),
      N_ ("SCOPE") },
    { "client-id", 0, 0, G_OPTION_ARG_FILENAME, &self->client_id,
      N_ ("Use a client that is already registered"), N_ ("ID") },
    { "client-secret-file", 0, 0, G_OPTION_ARG_FILENAME, &self->secret_file,
      N_ ("Read the secret of that client from a file"), N_ ("FILE") },
    { "client-credentials", 0, 0, G_OPTION_ARG_NONE, &self->client_credentials,
      N_ ("Log in as that client itself, with no user"), NULL },
    { "client-metadata-url", 0, 0, G_OPTION_ARG_FILENAME, &self->metadata_url,
      N_ ("Use a client ID metadata document"), N_ ("URL") },
    { "issuer", 0, 0, G_OPTION_ARG_FILENAME, &self->issuer,
      N_ ("Accept only this authorization server"), N_ ("URL") },
    { "port", 0, 0, G_OPTION_ARG_INT, &self->port, N_ ("Wait for the browser on this port"),
      N_ ("PORT") },
    { "no-browser", 0, 0, G_OPTION_ARG_NONE, &self->no_browser,
      N_ ("Only print the address to visit"), NULL },
    { "logout", 0, 0, G_OPTION_ARG_NONE, &self->logout, N_ ("Forget the saved login"), NULL },
    G_OPTION_ENTRY_NULL,
  };

  mcp_cli_http_add_options (&self->http, cli->options);
  if (!mcp_cli_parse_local (cli, entries, 0, 0, error))
    return FALSE;

  if (self->http.url == NULL)
    return mcp_cli_usage_error (error, _ ("Name the server with --url"));
  if (self->port < 0 || self->port > G_MAXUINT16)
    return mcp_cli_usage_error (error, _ ("--port must be between 0 and 65535"));
  if (self->secret_file != NULL && self->client_id == NULL)
    return mcp_cli_usage_error (error, _ ("--client-secret-file needs --client-id"));
  if (self->client_credentials && self->secret_file == NULL)
    return mcp_cli_usage_error (error, _ ("--client-credentials needs --client-secret-file"));
  return TRUE;
}

static gboolean
configure (Login *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *scopes = self->scopes != NULL ? g_strjoinv (" ", self->scopes) : NULL;
  g_autofree char *secret = NULL;

  if (self->secret_file != NULL &&
      (secret = mcp_cli_read_file (self->secret_file, MAX_SECRET_FILE, &cause)) == NULL)
    return mcp_cli_blame_usage (error, cause);

  g_object_set (self->oauth, "scopes", scopes, "client-id", self->client_id, "client-secret",
                secret != NULL ? g_strstrip (secret) : NULL, "client-credentials",
                self->client_credentials, "client-metadata-url", self->metadata_url, "issuer",
                self->issuer, NULL);
  return TRUE;
}

static void
on_launched (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_app_info_launch_default_for_uri_finish (result, &error))
    mcp_cli_print (stderr, _ ("No browser could be opened: %s\n"), error->message);
}

static gboolean
on_authorize (McpOAuth *oauth, const char *url, Login *self)
{
  mcp_cli_print (stderr, _ ("Log in at this address:\n\n  %s\n\n"), url);
  if (!self->no_browser)
    g_app_info_launch_default_for_uri_async (url, NULL, NULL, on_launched, NULL);
  return TRUE;
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  ((Login *) user_data)->result = g_object_ref (result);
}

static gboolean
log_in (Login *self, McpCli *cli, GError **error)
{
  if (!configure (self, error) || (!self->client_credentials &&
                                   !mcp_oauth_listen_for_redirect (self->oauth, self->port, error)))
    return FALSE;

  g_signal_connect (self->oauth, "authorize", G_CALLBACK (on_authorize), self);
  mcp_cli_catch_signals (cli);
  mcp_oauth_login_async (self->oauth, cli->interrupted, on_done, self);
  while (self->result == NULL)
    g_main_context_iteration (NULL, TRUE);

  /* The browser's page may still be on its way. */
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return mcp_oauth_login_finish (self->oauth, self->result, error);
}

gboolean
mcp_cli_login (McpCli *cli, GError **error)
{
  g_auto (Login) login = { 0 };

  if (!parse (&login, cli, error) ||
      (login.endpoint = mcp_cli_http_create_endpoint (&login.http, error)) == NULL)
    return FALSE;

  login.oauth = mcp_http_endpoint_enable_oauth (login.endpoint, TRUE);
  if (login.logout ? !mcp_oauth_logout (login.oauth, NULL, error) : !log_in (&login, cli, error))
    return FALSE;

  mcp_cli_print (stdout, "%s\n", login.logout ? _ ("Logged out.") : _ ("Logged in."));
  return TRUE;
}

#else

gboolean
mcp_cli_login (McpCli *cli, GError **error)
{
  McpCliHttp http = { 0 };

  /* Parsed all the same, so that --help works. */
  mcp_cli_http_add_options (&http, cli->options);
  if (mcp_cli_parse_local (cli, NULL, 0, 0, error))
    mcp_cli_usage_error (error, _ ("This mcp-glib was built without HTTP"));

  mcp_cli_http_clear (&http);
  return FALSE;
}

#endif
