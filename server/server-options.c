/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-options.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "runtime/mcp-output-budget-private.h"
#include "runtime/mcp-paths-private.h"
#include "server-state.h"

/* Unlike the library, this program knows that its loop always runs. */
#define WATCHDOG_SECONDS 5.0

/* Each sets the McpServer property of its name. */
static const struct
{
  const char *name;
  const char *unit;
  const char *description;
  gboolean outermost; /* not for the server of an isolated plugin */
} limits[] = {
  { "timeout", N_ ("SECONDS"), N_ ("Default deadline of a call") },
  { "drain-timeout", N_ ("SECONDS"), N_ ("Longest wait for pending requests after end of input") },
  { "input-timeout", N_ ("SECONDS"), N_ ("Longest wait for a person’s answer") },
  { "task-timeout", N_ ("SECONDS"), N_ ("Deadline of a task") },
  { "retention", N_ ("SECONDS"), N_ ("How long finished tasks and idempotency keys are kept") },
  { "max-message-size", N_ ("BYTES"), N_ ("Largest message") },
  { "max-depth", N_ ("N"), N_ ("Deepest nesting in a message") },
  { "max-concurrency", N_ ("N"), N_ ("Running calls of a plugin that has no limit of its own") },
  { "max-queued", N_ ("N"), N_ ("Calls that wait for one plugin") },
  { "max-pending", N_ ("N"), N_ ("Pending requests of one client") },
  { "max-backlog", N_ ("BYTES"), N_ ("Unread output at which reading from a client pauses") },
  { "max-input-rounds", N_ ("N"), N_ ("Rounds of questions in one call") },
  { "max-subscriptions", N_ ("N"), N_ ("Subscriptions of one client") },
  { "max-tasks", N_ ("N"), N_ ("Tasks that run at once") },
  { "page-size", N_ ("N"), N_ ("Entries on one page of a listing") },
  { "cache-ttl", N_ ("SECONDS"), N_ ("How long clients may cache a listing"), TRUE },
  { "rate-limit", N_ ("N"), N_ ("Calls a second for each caller, or 0 for no limit"), TRUE },
  { "rate-burst", N_ ("N"), N_ ("Calls at once under that limit, or 0 for a second’s worth"),
    TRUE },
  { "alarm-threshold", N_ ("SHARE"),
    N_ ("Share of a tool’s recent calls that time out before a warning"), TRUE },
  { "alarm-minimum", N_ ("N"), N_ ("Timeouts that this warning takes at least"), TRUE },
  { "watchdog-timeout", N_ ("SECONDS"),
    N_ ("Warn when a handler holds the main loop for this long") },
};

static void
clear_plugin_flag (gpointer data)
{
  g_free (((PluginFlag *) data)->value);
}

Options *
options_new (McpServer *server)
{
  Options *self = g_new0 (Options, 1);

  self->server = g_object_ref (server);
  g_object_set (server, "watchdog-timeout", WATCHDOG_SECONDS, NULL);
  self->plugins = g_array_new (FALSE, FALSE, sizeof (PluginFlag));
  g_array_set_clear_func (self->plugins, clear_plugin_flag);
  self->network = network_options_new ();
  self->inherited = g_ptr_array_new_with_free_func (g_free);
  self->state_directory = g_build_filename (g_get_user_state_dir (), "mcp-glib", NULL);
  self->private_paths = g_ptr_array_new_with_free_func (g_free);
  self->log_format =
      g_log_writer_is_journald (STDERR_FILENO) ? MCP_LOG_FORMAT_JOURNAL : MCP_LOG_FORMAT_TEXT;

  return self;
}

void
options_free (Options *self)
{
  g_object_unref (self->server);
  g_array_unref (self->plugins);
  g_strfreev (self->allowed_commands);
  g_free (self->isolated);
  network_options_free (self->network);
  g_ptr_array_unref (self->inherited);
  g_ptr_array_unref (self->private_paths);
  g_free (self->state_directory);
  g_free (self);
}

static GParamSpec *
find_limit (Options *self, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (self->server), name);
}

static gboolean
parse_number (const char *flag,
              GParamSpecDouble *spec,
              const char *text,
              GValue *value,
              GError **error)
{
  char *end;
  double number = g_ascii_strtod (text, &end);

  /* Written so that NaN fails too. */
  if (end == text || *end != '\0' || !(number >= spec->minimum && number <= spec->maximum))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("%s takes a number from %g to %g, such as 0.5, not “%s”"), flag,
                   spec->minimum, spec->maximum, text);
      return FALSE;
    }

  g_value_set_double (value, number);
  return TRUE;
}

static gboolean
parse_count (const char *flag, const char *text, guint min, guint max, guint *count, GError **error)
{
  guint64 number;

  if (!g_ascii_string_to_unsigned (text, 10, min, max, &number, NULL))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("%s takes a whole number from %u to %u, not “%s”"), flag, min, max, text);
      return FALSE;
    }

  *count = (guint) number;
  return TRUE;
}

static gboolean
parse_limit (const char *flag, GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  guint count;

  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return parse_number (flag, G_PARAM_SPEC_DOUBLE (spec), text, value, error);
  if (!parse_count (flag, text, G_PARAM_SPEC_UINT (spec)->minimum,
                    G_PARAM_SPEC_UINT (spec)->maximum, &count, error))
    return FALSE;

  g_value_set_uint (value, count);
  return TRUE;
}

static gboolean
on_limit (const char *flag, const char *text, gpointer data, GError **error)
{
  Options *self = data;
  GParamSpec *spec = find_limit (self, flag + strlen ("--"));
  g_auto (GValue) value = G_VALUE_INIT;

  if (!parse_limit (flag, spec, text, g_value_init (&value, spec->value_type), error))
    return FALSE;

  g_object_set_property (G_OBJECT (self->server), spec->name, &value);
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    if (g_str_equal (limits[i].name, spec->name) && !limits[i].outermost)
      g_ptr_array_add (self->inherited, g_strconcat (flag, "=", text, NULL));
  return TRUE;
}

/* It is a limit of the process, and so no property of the server. */
static gboolean
on_max_unsent (const char *flag, const char *text, gpointer data, GError **error)
{
  guint count;

  if (!parse_count (flag, text, 1, G_MAXUINT, &count, error))
    return FALSE;

  mcp_output_budget_set_limit (count);
  return TRUE;
}

static gboolean
on_plugin (const char *flag, const char *text, gpointer data, GError **error)
{
  Options *self = data;
  PluginFlag plugin = { g_str_equal (flag, "--plugin-dir"),
                        options_expand_path (flag, text, error) };

  if (plugin.value != NULL)
    g_array_append_val (self->plugins, plugin);
  return plugin.value != NULL;
}

static gboolean
on_log_format (const char *flag, const char *text, gpointer data, GError **error)
{
  Options *self = data;

  if (!g_str_equal (text, "text") && !g_str_equal (text, "json"))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("%s takes “text” or “json”, not “%s”"), flag, text);
      return FALSE;
    }

  self->log_format = g_str_equal (text, "json") ? MCP_LOG_FORMAT_JSON : MCP_LOG_FORMAT_TEXT;
  return TRUE;
}

static GOptionGroup *
create_main_group (Options *self)
{
  const GOptionEntry entries[] = {
    { "plugin-dir", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_plugin,
      N_ ("Load every plugin in DIR"), N_ ("DIR") },
    { "plugin", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_plugin,
      N_ ("Load a manifest, a module, or a shipped module with its defaults"), N_ ("NAME|FILE") },
    { "allow-command", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->allowed_commands,
      N_ ("Offer run_command, and let it run PROGRAM"), N_ ("PROGRAM") },
    { "allow-shell", 0, 0, G_OPTION_ARG_NONE, &self->allow_shell,
      N_ ("Offer run_command, and let it run anything in a shell") },
    { "no-watch", 0, 0, G_OPTION_ARG_NONE, &self->no_watch,
      N_ ("Do not follow changes to manifests") },
    { "max-unsent", 0, 0, G_OPTION_ARG_CALLBACK, on_max_unsent,
      N_ ("Output that all clients together have not read (134217728)"), N_ ("BYTES") },
    { "log-format", 0, 0, G_OPTION_ARG_CALLBACK, on_log_format, N_ ("Format of the log on stderr"),
      "text|json" },
    { "log-arguments", 0, 0, G_OPTION_ARG_NONE, &self->log_arguments,
      N_ ("Log the arguments of each call, with any secrets in them") },
    { "no-call-log", 0, 0, G_OPTION_ARG_NONE, &self->no_call_log,
      N_ ("Log no line for each call") },
#ifdef HAVE_SQLITE
    { "tool-search", 0, 0, G_OPTION_ARG_NONE, &self->tool_search,
      N_ ("Have models search for tools, in place of listing them all") },
#endif
    { "check", 0, 0, G_OPTION_ARG_NONE, &self->check,
      N_ ("Load everything, print the tools and every problem, and exit") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->version, N_ ("Print the version and exit") },
    { "isolated", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &self->isolated },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, self, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}

static double
get_limit (Options *self, const char *name)
{
  GValue value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (self->server), name, g_value_init (&value, G_TYPE_DOUBLE));
  return g_value_get_double (&value);
}

/* The entries point into @texts. */
static void
add_limits (Options *self, GOptionGroup *group, GStringChunk *texts)
{
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      g_autofree char *description = g_strdup_printf ("%s (%.10g)", _ (limits[i].description),
                                                      get_limit (self, limits[i].name));
      const GOptionEntry entries[] = {
        { limits[i].name, 0, 0, G_OPTION_ARG_CALLBACK, on_limit,
          g_string_chunk_insert (texts, description), limits[i].unit },
        G_OPTION_ENTRY_NULL,
      };

      g_option_group_add_entries (group, entries);
    }
}

gboolean
options_parse (Options *self, int argc, char **argv, GError **error)
{
  g_autoptr (GStringChunk) texts = g_string_chunk_new (1024);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  GOptionGroup *group = create_main_group (self);

  add_limits (self, group, texts);
  g_option_context_set_main_group (context, group);
  g_option_context_add_group (context, state_create_group (self));
  g_option_context_add_group (context, network_options_create_group (self->network));
  g_option_context_set_summary (context, _ ("Serve the tools of plugins to an MCP client."));
  g_option_context_set_description (
      context, _ ("With no plugin flag, plugins are read from mcp-glib/plugins in the XDG\n"
                  "configuration and data directories."));

  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  /* An isolated plugin's parent holds the keys and tasks that clients know. */
  if (self->isolated != NULL)
    mcp_server_set_store (self->server, NULL);

  if (argc > 1 && !(argc == 2 && g_str_equal (argv[1], "--")))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                   _ ("Unexpected argument “%s”; a plugin is named with --plugin"), argv[argc - 1]);
      return FALSE;
    }

  return TRUE;
}
