/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-check.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/mcp-tool-private.h"
#include "server-plugins.h"
#include "server/mcp-server-private.h"

#define MAX_SUMMARY 72
/* About 25,000 tokens, which a host spends on every turn of a conversation. */
#define LARGE_LISTING 100000

typedef struct
{
  GPtrArray *warnings;
  GType section; /* of the features that are being printed */
  guint n_tools;
  GString *listing;
  gboolean only_pinned;
} Report;

/* Text from a plugin must not steer the terminal. */
static void
print_line (const char *indent, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) line = g_string_new (indent);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == '\n')
        g_string_append (line, "\n    ");
      else
        g_string_append_unichar (line, g_unichar_iscntrl (c) ? ' ' : c);
    }

  puts (g_strchomp (line->str));
}

static char *
summarize (const char *description)
{
  g_autofree char *line = g_strndup (description, strcspn (description, "\n"));
  g_autofree char *head = NULL;

  if (g_utf8_strlen (line, -1) <= MAX_SUMMARY)
    return g_steal_pointer (&line);

  head = g_utf8_substring (line, 0, MAX_SUMMARY - 1);
  return g_strconcat (head, "…", NULL);
}

static const char *
get_heading (McpFeature *feature)
{
  if (MCP_IS_TOOL (feature))
    return _ ("Tools:");

  return MCP_IS_PROMPT (feature) ? _ ("Prompts:") : _ ("Resources:");
}

static void
print_feature (McpFeature *feature, const char *exposed_name, gpointer user_data)
{
  const char *name = exposed_name ?: mcp_feature_get_key (feature);
  g_autofree char *summary = summarize (mcp_feature_get_description (feature) ?: "");
  g_autofree char *line = g_strdup_printf ("%-22s  %s", name, summary);
  g_auto (GStrv) warnings = NULL;
  Report *report = user_data;

  if (report->section != G_OBJECT_TYPE (feature))
    print_line ("", get_heading (feature));
  report->section = G_OBJECT_TYPE (feature);
  print_line ("  ", line);

  if (!MCP_IS_TOOL (feature))
    return;

  report->n_tools++;
  if (!report->only_pinned || feature->pinned)
    mcp_feature_write (feature, name, MCP_REVISION_LATEST, report->listing);
  warnings = mcp_tool_lint (MCP_TOOL (feature), name);
  for (char **warning = warnings; *warning != NULL; warning++)
    g_ptr_array_add (report->warnings, g_strdup_printf ("%s: %s", name, *warning));
}

static void
report_size (Report *report)
{
  g_autofree char *size = g_format_size (report->listing->len);
  g_autofree char *line = g_strdup_printf (_ ("Size of the list of tools: %s"), size);

  print_line ("", line);
  if (report->listing->len > LARGE_LISTING)
    g_ptr_array_add (report->warnings,
                     g_strdup (_ ("The list of tools takes much of a model’s context. Choose among "
                                  "them with “include”, or use --tool-search")));
}

static void
print_section (const char *heading, GPtrArray *lines)
{
  if (lines->len > 0)
    print_line ("", heading);

  for (guint i = 0; i < lines->len; i++)
    print_line ("  ", g_ptr_array_index (lines, i));
}

static void
on_problem (McpPluginLoader *loader, const char *message, GPtrArray *problems)
{
  g_ptr_array_add (problems, g_strdup (message));
}

int
check_run (McpPluginLoader *loader, Options *options)
{
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  gulong handler = g_signal_connect (loader, "problem", G_CALLBACK (on_problem), problems);
  g_autoptr (GString) listing = g_string_new (NULL);
  Report report = { warnings, .listing = listing, .only_pinned = options->tool_search };
  g_autofree char *totals = NULL;

  plugins_load (loader, options);
  plugins_wait (loader);
  g_signal_handler_disconnect (loader, handler);

  mcp_server_foreach (options->server, print_feature, &report);
  report_size (&report);
  print_section (_ ("Warnings:"), warnings);
  print_section (_ ("Problems:"), problems);

  totals = g_strdup_printf (_ ("Tools: %u, warnings: %u, problems: %u"), report.n_tools,
                            warnings->len, problems->len);
  print_line ("\n", totals);
  fflush (stdout);

  return problems->len > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
