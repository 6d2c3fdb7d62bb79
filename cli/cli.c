/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli.h"
#include "protocol/mcp-revision-private.h"
#include "runtime/mcp-paths-private.h"

#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <math.h>

#define BOM "\xef\xbb\xbf"

G_DEFINE_QUARK (mcp_cli_error_quark, mcp_cli_error)

gboolean
mcp_cli_usage_error (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (MCP_CLI_ERROR, MCP_CLI_STATUS_USAGE, format, args));
  va_end (args);

  return FALSE;
}

gboolean
mcp_cli_blame_usage (GError **error, const GError *cause)
{
  return mcp_cli_usage_error (error, "%s", cause->message);
}

McpCliStatus
mcp_cli_status_for_error (const GError *error)
{
  if (error->domain == MCP_CLI_ERROR)
    return error->code;

  if (error->domain != MCP_CLIENT_ERROR)
    return MCP_CLI_STATUS_FAILED;

  switch (error->code)
    {
    case MCP_CLIENT_ERROR_UNREACHABLE:
    case MCP_CLIENT_ERROR_DISCONNECTED:
      return MCP_CLI_STATUS_UNREACHABLE;
    case MCP_CLIENT_ERROR_TIMEOUT:
    case MCP_CLIENT_ERROR_STALLED:
      return MCP_CLI_STATUS_TIMEOUT;
    default:
      return MCP_CLI_STATUS_FAILED;
    }
}

gboolean
mcp_cli_parse (McpCli *self,
               const GOptionEntry *entries,
               guint min_operands,
               guint max_operands,
               GError **error)
{
  g_autoptr (GError) cause = NULL;
  guint n_operands;

  if (entries != NULL)
    g_option_context_add_main_entries (self->options, entries, GETTEXT_PACKAGE);

  if (!g_option_context_parse_strv (self->options, &self->arguments, &cause))
    return mcp_cli_blame_usage (error, cause);

  self->operands = self->arguments + 1;
  n_operands = g_strv_length (self->operands);

  if (n_operands < min_operands)
    return mcp_cli_usage_error (error, _ ("An argument is missing"));

  if (n_operands > max_operands)
    return mcp_cli_usage_error (error, _ ("Unexpected argument “%s”"),
                                self->operands[max_operands]);

  return TRUE;
}

gboolean
mcp_cli_parse_local (McpCli *self,
                     const GOptionEntry *entries,
                     guint min_operands,
                     guint max_operands,
                     GError **error)
{
  if (!mcp_cli_parse (self, entries, min_operands, max_operands, error))
    return FALSE;

  if (self->command != NULL)
    return mcp_cli_usage_error (error, _ ("Unexpected argument “%s”"), self->command[0]);

  return TRUE;
}

gboolean
mcp_cli_parse_seconds (const char *option, const char *text, double *seconds, GError **error)
{
  char *end;

  if (text == NULL)
    return TRUE;

  *seconds = g_strtod (text, &end);
  if (end == text || *end != '\0' || !isfinite (*seconds) || *seconds <= 0)
    return mcp_cli_usage_error (error, _ ("%s needs a number of seconds above 0, not “%s”"), option,
                                text);

  return TRUE;
}

gboolean
mcp_cli_check_revision (const char *version, GError **error)
{
  if (version != NULL && mcp_revision_from_string (version) == MCP_REVISION_NONE)
    return mcp_cli_usage_error (error, _ ("Unknown revision “%s”; the latest is %s"), version,
                                mcp_revision_to_string (MCP_REVISION_LATEST));

  return TRUE;
}

char *
mcp_cli_read_file (const char *path, gsize max_size, GError **error)
{
  g_autofree char *expanded = mcp_path_expand_home (path);
  g_autoptr (GFile) file = g_file_new_for_path (expanded);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GInputStream) input = g_str_equal (path, "-")
                                       ? g_unix_input_stream_new (STDIN_FILENO, FALSE)
                                       : G_INPUT_STREAM (g_file_read (file, NULL, &cause));
  g_autofree char *text = g_malloc0 (max_size + 1);
  g_autofree char *limit = g_format_size_full (max_size, G_FORMAT_SIZE_IEC_UNITS);
  gsize length;

  if (input == NULL)
    mcp_cli_blame_usage (error, cause);
  else if (!g_input_stream_read_all (input, text, max_size + 1, &length, NULL, &cause))
    mcp_cli_usage_error (error, "%s: %s", path, cause->message);
  else if (length > max_size)
    mcp_cli_usage_error (error, _ ("%s is larger than %s"), path, limit);
  else if (!g_utf8_validate_len (text, length, NULL))
    mcp_cli_usage_error (error, _ ("%s is not text in UTF-8"), path);
  else
    return g_strdup (g_str_has_prefix (text, BOM) ? text + strlen (BOM) : text);

  return NULL;
}

char *
mcp_cli_find_beside_program (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = program != NULL ? g_path_get_dirname (program) : NULL;

  return folder != NULL ? g_canonicalize_filename (name, folder) : NULL;
}

char *
mcp_cli_find_in_build_tree (const char *name)
{
  g_autofree char *marker = mcp_cli_find_beside_program ("../" MCP_BUILD_MARKER);
  g_autofree char *relative = g_build_filename ("..", name, NULL);

  if (marker == NULL || !g_file_test (marker, G_FILE_TEST_EXISTS))
    return NULL;

  return mcp_cli_find_beside_program (relative);
}

typedef struct
{
  int number;
  guint source;
  McpCli *cli;
} Catcher;

static Catcher catchers[] = { { SIGINT }, { SIGTERM }, { SIGHUP } };

void
mcp_cli_release_signals (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (catchers); i++)
    g_clear_handle_id (&catchers[i].source, g_source_remove);
}

static gboolean
on_signal (gpointer user_data)
{
  Catcher *catcher = user_data;

  mcp_cli_release_signals ();
  catcher->cli->signal_number = catcher->number;
  g_cancellable_cancel (catcher->cli->interrupted);

  return G_SOURCE_REMOVE;
}

void
mcp_cli_catch_signals (McpCli *self)
{
  mcp_cli_release_signals ();

  for (gsize i = 0; i < G_N_ELEMENTS (catchers); i++)
    {
      struct sigaction action;

      /* As under nohup. */
      if (catchers[i].number == SIGHUP && sigaction (SIGHUP, NULL, &action) == 0 &&
          action.sa_handler == SIG_IGN)
        continue;

      catchers[i].cli = self;
      catchers[i].source = g_unix_signal_add (catchers[i].number, on_signal, &catchers[i]);
    }
}
