/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"
#include "cli.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>

typedef struct
{
  const char *name;
  gboolean (*run) (McpCli *cli, GError **error);
  const char *synopsis;
  const char *summary;
} Subcommand;

static const Subcommand subcommands[] = {
  { "list", mcp_cli_list, N_ ("[tools|resources|templates|prompts] SERVER"),
    N_ ("Show what a server offers") },
  { "call", mcp_cli_call, N_ ("TOOL [KEY=VALUE…] [KEY:=JSON…] SERVER"), N_ ("Call a tool") },
  { "read", mcp_cli_read, N_ ("URI SERVER"), N_ ("Read a resource") },
  { "prompt", mcp_cli_prompt, N_ ("NAME [KEY=VALUE…] SERVER"), N_ ("Get a prompt") },
  { "chain", mcp_cli_chain, N_ ("FILE SERVER"), N_ ("Run several calls under one budget") },
  { "apps", mcp_cli_apps, NULL, N_ ("List the installed applications that offer tools") },
  { "connect", mcp_cli_connect, N_ ("SERVER"),
    N_ ("Bridge standard input and output to a running server") },
  { "login", mcp_cli_login, N_ ("--url URL"), N_ ("Log in to a remote server with OAuth") },
  { "secret", mcp_cli_secret, N_ ("set NAME | list | remove NAME"),
    N_ ("Keep secrets for manifests in the keyring") },
  { "stats", mcp_cli_stats, N_ ("SERVER"), N_ ("Show the calls and the latency of each tool") },
  { "probe", mcp_cli_probe, N_ ("[TOOL [KEY=VALUE…]] -- COMMAND [ARG…]"),
    N_ ("Test a server for hangs") },
  { "register", mcp_cli_register, N_ ("HOST [-- [COMMAND] [ARG…]]"),
    N_ ("Add a server to a host’s configuration") },
  { "doctor", mcp_cli_doctor, N_ ("[-- SERVER-FLAG…]"),
    N_ ("Check the set-up, and say how to mend it") },
  { "new-plugin", mcp_cli_new_plugin, N_ ("NAME"), N_ ("Write a plugin to start from") },
};

static void
print_help (FILE *stream)
{
  mcp_cli_print (stream, "%s\n\n", _ ("Usage: mcp-glib SUBCOMMAND [OPTION…] [ARGUMENT…] [SERVER]"));

  for (gsize i = 0; i < G_N_ELEMENTS (subcommands); i++)
    mcp_cli_print (stream, "  %-12s%s\n", subcommands[i].name, _ (subcommands[i].summary));

  mcp_cli_print (stream, "\n%s\n",
                 _ ("SERVER is “-- COMMAND [ARG…]”, “--socket PATH”, “--app ID” or “--url URL”. "
                    "For example:"));
  mcp_cli_print (stream, "\n  mcp-glib call echo text=hello -- mcp-glib-server\n\n");
  mcp_cli_print (stream, "%s\n", _ ("Run “mcp-glib SUBCOMMAND --help” for its options."));
}

static const Subcommand *
find_subcommand (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (subcommands); i++)
    if (g_str_equal (name, subcommands[i].name))
      return &subcommands[i];

  return NULL;
}

static void
report (const GError *error)
{
  mcp_cli_print_styled (stderr, MCP_CLI_STYLE_ERROR, "mcp-glib: ");

  if (error->domain == MCP_PROTOCOL_ERROR)
    mcp_cli_print (stderr, _ ("The server reported error %d: %s\n"), error->code, error->message);
  else
    mcp_cli_print_text (stderr, error->message);

  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY))
    mcp_cli_print (stderr, "%s\n",
                   _ ("Questions are asked only at a terminal; roots come from --root."));

  if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED))
    mcp_cli_print_text (stderr, _ ("Give credentials with --token-file or --header."));

  if (g_error_matches (error, MCP_CLI_ERROR, MCP_CLI_STATUS_USAGE))
    mcp_cli_print (stderr, _ ("Run “%s --help” for the usage.\n"), g_get_prgname ());
}

/* @argv starts with the subcommand's name. */
static int
run (const Subcommand *subcommand, char **argv)
{
  McpCli cli = { 0 };
  g_autofree char *program = g_strconcat ("mcp-glib ", subcommand->name, NULL);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autoptr (GError) error = NULL;
  gboolean succeeded;

  for (; *argv != NULL && !g_str_equal (*argv, "--"); argv++)
    g_strv_builder_add (arguments, *argv);

  g_set_prgname (program);
  cli.arguments = g_strv_builder_end (arguments);
  cli.command = argv[0] != NULL && argv[1] != NULL ? argv + 1 : NULL;
  cli.interrupted = g_cancellable_new ();
  cli.options = g_option_context_new (_ (subcommand->synopsis));
  g_option_context_set_summary (cli.options, _ (subcommand->summary));

  succeeded = subcommand->run (&cli, &error);
  mcp_cli_release_signals ();

  if (!succeeded)
    {
      cli.status = mcp_cli_status_for_error (error);
      report (error);
    }

  g_clear_pointer (&cli.options, g_option_context_free);
  g_clear_pointer (&cli.arguments, g_strfreev);
  g_clear_object (&cli.interrupted);

  if ((fflush (stdout) != 0 || ferror (stdout)) && cli.status == MCP_CLI_STATUS_SUCCESS)
    {
      /* A reader that has seen enough, such as head, is no news. */
      if (mcp_cli_get_output_errno () != EPIPE)
        mcp_cli_print (stderr, _ ("mcp-glib: Cannot write the output: %s\n"),
                       g_strerror (mcp_cli_get_output_errno ()));
      cli.status = MCP_CLI_STATUS_FAILED;
    }

  /* Dying of the signal is what makes a shell stop the script that runs us. */
  if (cli.signal_number != 0)
    {
      signal (cli.signal_number, SIG_DFL);
      raise (cli.signal_number);
    }

  return cli.status;
}

int
main (int argc, char **argv)
{
  const Subcommand *subcommand;

  setlocale (LC_ALL, "");
  /* Numbers are printed as flags and manifests take them. */
  setlocale (LC_NUMERIC, "C");
  textdomain (GETTEXT_PACKAGE);

  /* Standard output is for results, or for the protocol. */
  g_log_writer_default_set_use_stderr (TRUE);
  signal (SIGPIPE, SIG_IGN);

  if (argc < 2)
    {
      print_help (stderr);
      return MCP_CLI_STATUS_USAGE;
    }

  if (argc == 3 && g_str_equal (argv[1], "help") &&
      (subcommand = find_subcommand (argv[2])) != NULL)
    return run (subcommand, (char *[]){ argv[2], (char *) "--help", NULL });

  if (g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h") ||
      g_str_equal (argv[1], "help"))
    {
      print_help (stdout);
      return MCP_CLI_STATUS_SUCCESS;
    }

  if (g_str_equal (argv[1], "--version"))
    {
      mcp_cli_print (stdout, "mcp-glib %s\n", PACKAGE_VERSION);
      return MCP_CLI_STATUS_SUCCESS;
    }

  subcommand = find_subcommand (argv[1]);
  if (subcommand == NULL)
    {
      mcp_cli_print (stderr, _ ("mcp-glib: Unknown subcommand “%s”\n\n"), argv[1]);
      print_help (stderr);
      return MCP_CLI_STATUS_USAGE;
    }

  return run (subcommand, argv + 1);
}
