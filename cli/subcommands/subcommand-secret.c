/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"
#include "cli.h"
#include "runtime/mcp-keyring-private.h"

#include <unistd.h>

#define MAX_SECRET_SIZE (64 * 1024)

/* Never from the command line, which other users and the shell's history can see. */
static char *
read_secret (GError **error)
{
  char *secret = isatty (STDIN_FILENO) ? g_strdup (getpass (_ ("Secret: ")) ?: "")
                                       : mcp_cli_read_file ("-", MAX_SECRET_SIZE, error);

  for (gsize end = secret != NULL ? strlen (secret) : 0;
       end > 0 && strchr ("\r\n", secret[end - 1]) != NULL; end--)
    secret[end - 1] = '\0';

  return secret;
}

static gboolean
set_secret (const McpKeyring *keyring, const char *name, GError **error)
{
  g_autofree char *secret = read_secret (error);

  if (secret == NULL)
    return FALSE;
  if (*secret == '\0' || !g_utf8_validate (secret, -1, NULL))
    return mcp_cli_usage_error (error, _ ("The secret is empty, or is not text"));

  return keyring->store (name, secret, error);
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static gboolean
list_secrets (const McpKeyring *keyring, const char *unused, GError **error)
{
  g_auto (GStrv) names = keyring->list (error);

  if (names == NULL)
    return FALSE;

  qsort (names, g_strv_length (names), sizeof *names, compare_names);
  for (char **name = names; *name != NULL; name++)
    mcp_cli_print_text (stdout, *name);
  return TRUE;
}

static gboolean
remove_secret (const McpKeyring *keyring, const char *name, GError **error)
{
  return keyring->remove (name, error);
}

static const struct
{
  const char *name;
  guint n_operands;
  gboolean (*run) (const McpKeyring *keyring, const char *name, GError **error);
} actions[] = {
  { "set", 2, set_secret },
  { "list", 1, list_secrets },
  { "remove", 2, remove_secret },
};

gboolean
mcp_cli_secret (McpCli *cli, GError **error)
{
  const McpKeyring *keyring;

  if (!mcp_cli_parse_local (cli, NULL, 1, G_MAXUINT, error))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_str_equal (cli->operands[0], actions[i].name) &&
        g_strv_length (cli->operands) == actions[i].n_operands &&
        g_utf8_validate (cli->operands[1] ?: "", -1, NULL))
      return (keyring = mcp_keyring_load (error)) != NULL &&
             actions[i].run (keyring, cli->operands[1], error);

  return mcp_cli_usage_error (
      error,
      _ ("Say “set NAME”, “list” or “remove NAME”. The secret itself is read from standard input"));
}
