/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-connection.h"
#include "cli-terminal.h"
#include "protocol/mcp-message-private.h"
#include "protocol/mcp-node-private.h"

static gboolean
parse_timeout (const char *option, const char *value, gpointer data, GError **error)
{
  return mcp_cli_parse_seconds (option, value, &((McpCliConnection *) data)->timeout, error);
}

static gboolean
parse_stall_timeout (const char *option, const char *value, gpointer data, GError **error)
{
  return mcp_cli_parse_seconds (option, value, &((McpCliConnection *) data)->stall_timeout, error);
}

McpCliConnection *
mcp_cli_connection_new (McpCli *cli)
{
  McpCliConnection *self = g_new0 (McpCliConnection, 1);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, self, NULL);
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print the result as JSON"), NULL },
    { "timeout", 0, 0, G_OPTION_ARG_CALLBACK, parse_timeout,
      N_ ("Give up on a request after S seconds"), N_ ("S") },
    { "stall-timeout", 0, 0, G_OPTION_ARG_CALLBACK, parse_stall_timeout,
      N_ ("Give up after S seconds without progress"), N_ ("S") },
    { "verbose", 'v', 0, G_OPTION_ARG_NONE, &self->verbose,
      N_ ("Show the server’s log and standard error"), NULL },
    { "root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->roots,
      N_ ("Offer the server this folder as a root"), N_ ("DIR") },
    { "protocol-version", 0, 0, G_OPTION_ARG_STRING, &self->protocol_version,
      N_ ("Speak this revision of the protocol"), N_ ("DATE") },
    G_OPTION_ENTRY_NULL,
  };

  self->cli = cli;
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_context_set_main_group (cli->options, group);
  mcp_cli_target_init (&self->target, cli);
  g_option_group_add_entries (group, entries);

  return self;
}

/* What mcp-glib-server says about its plugins explains a tool that is missing. */
#define PLUGIN_LOG_PREFIX " message Mcp-Plugins: "

static void
on_stderr_line (McpClient *client, const char *line, McpCliConnection *self)
{
  const char *report = strstr (line, PLUGIN_LOG_PREFIX);

  if (self->verbose)
    mcp_cli_print_styled (stderr, MCP_CLI_STYLE_DIM, "%s\n", line);
  else if (report != NULL)
    mcp_cli_print_styled (stderr, MCP_CLI_STYLE_DIM, "%s\n", report + strlen (PLUGIN_LOG_PREFIX));
}

static void
on_log_message (McpClient *client,
                McpLogLevel level,
                const char *logger,
                JsonNode *data,
                gpointer user_data)
{
  const char *text = mcp_json_node_get_string (data);
  g_autofree char *json = text == NULL && data != NULL ? mcp_json_to_string (data, FALSE) : NULL;

  if (text == NULL)
    text = json != NULL ? json : "";

  mcp_cli_print_styled (stderr, MCP_CLI_STYLE_DIM, "[%s] %s%s%s\n", mcp_log_level_to_string (level),
                        logger != NULL ? logger : "", logger != NULL ? ": " : "", text);
}

gboolean
mcp_cli_connection_open (McpCliConnection *self, GError **error)
{
  if (!mcp_cli_check_revision (self->protocol_version, error))
    return FALSE;

  self->target.app_timeout = self->timeout;
  self->client = mcp_cli_target_create_client (&self->target, error);
  if (self->client == NULL)
    return FALSE;

  g_object_set (self->client, "name", "mcp-glib", "version", PACKAGE_VERSION, "stall-timeout",
                self->stall_timeout, NULL);
  if (self->timeout > 0)
    mcp_client_set_timeout (self->client, self->timeout);
  if (self->protocol_version != NULL)
    g_object_set (self->client, "protocol-version", self->protocol_version, NULL);

  g_signal_connect (self->client, "stderr-line", G_CALLBACK (on_stderr_line), self);
  if (self->verbose)
    {
      g_object_set (self->client, "log-level", MCP_LOG_LEVEL_DEBUG, NULL);
      g_signal_connect (self->client, "log-message", G_CALLBACK (on_log_message), NULL);
    }

  self->asker = mcp_cli_asker_new (self->client, (const char *const *) self->roots);
  mcp_cli_catch_signals (self->cli);

  return TRUE;
}

void
mcp_cli_connection_free (McpCliConnection *self)
{
  g_clear_pointer (&self->asker, mcp_cli_asker_free);
  if (self->client != NULL)
    mcp_client_close (self->client, NULL, NULL);

  g_clear_object (&self->client);
  mcp_cli_target_clear (&self->target);
  g_free (self->protocol_version);
  g_strfreev (self->roots);
  g_free (self);
}
