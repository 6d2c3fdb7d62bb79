/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-application.h"

/* What asks the user for consent or a password on behalf of the system. In lower case. */
static const char *const forbidden[] = {
  "*askpass*",
  "*keyring*",
  "*kwallet*",
  "*pinentry*",
  "*policykit*",
  "*polkit*",
  "*screenlocker*",
  "*screensaver*",
  "gcr-prompter",
  "gdm*",
  "gnome-shell",
  "ksecretd",
  "kwin*",
  "mcp-glib-inspector",
  "org.freedesktop.impl.portal.*",
  "org.gnome.shell",
  "plasmashell",
  "xdg-desktop-portal*",
  NULL,
};

static const char *const interpreters[] = { "gjs*", "node", "perl*", "python*", "ruby*", NULL };

static const DesktopPeer daemon_peer = { "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                         "org.freedesktop.DBus" };

typedef struct
{
  char *id;
  guint pid;
} Owner;

static void
application_free (gpointer data)
{
  UiApplication *self = data;

  g_free (self->bus_name);
  g_ptr_array_unref (self->ids);
  g_ptr_array_unref (self->names);
  g_free (self);
}

static void
owner_free (gpointer data)
{
  g_free (((Owner *) data)->id);
  g_free (data);
}

static gboolean
matches_any (const char *const *patterns, const char *name)
{
  for (; *patterns != NULL; patterns++)
    if (g_pattern_match_simple (*patterns, name))
      return TRUE;

  return FALSE;
}

static void
on_pid (UiBus *bus, GVariant *reply, gpointer pid)
{
  g_variant_get (reply, "(u)", pid);
}

static void
on_applications (UiBus *bus, GVariant *reply, gpointer applications)
{
  g_autoptr (GVariantIter) children = NULL;
  const char *name;

  g_variant_get (reply, "(a(so))", &children);
  while (g_variant_iter_next (children, "(&s&o)", &name, NULL))
    {
      UiApplication *self = g_new0 (UiApplication, 1);

      self->bus_name = g_strdup (name);
      self->ids = g_ptr_array_new_with_free_func (g_free);
      self->names = g_ptr_array_new_with_free_func (g_free);
      g_ptr_array_add (applications, self);
      ui_bus_call (bus, &daemon_peer, "GetConnectionUnixProcessID", g_variant_new ("(s)", name),
                   "(u)", on_pid, &self->pid);
    }
}

static void
on_names (UiBus *bus, GVariant *reply, gpointer owners)
{
  g_autofree const char **names = NULL;

  g_variant_get (reply, "(^a&s)", &names);
  for (const char **name = names; *name != NULL; name++)
    if (g_application_id_is_valid (*name))
      {
        Owner *owner = g_memdup2 (&(Owner){ g_strdup (*name) }, sizeof (Owner));

        g_ptr_array_add (owners, owner);
        ui_bus_call_session (bus, &daemon_peer, "GetConnectionUnixProcessID",
                             g_variant_new ("(s)", *name), "(u)", on_pid, &owner->pid);
      }
}

/* A script is called by its own name, and not by its interpreter's. */
static void
read_program_names (UiApplication *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/cmdline", self->pid);
  g_autofree char *words = NULL;
  gsize length = 0;

  g_file_get_contents (path, &words, &length, NULL);
  for (gsize i = 0; i < length; i += strlen (words + i) + 1)
    {
      g_autofree char *name = g_filename_display_basename (words + i);

      if (words[i] != '-' && !matches_any (interpreters, name))
        {
          g_ptr_array_add (self->names, g_steal_pointer (&name));
          return;
        }
    }
}

/* Whether @info only starts @program, and not one of the things that a launcher can start. */
static gboolean
starts_program (GAppInfo *info, const char *program)
{
  g_auto (GStrv) argv = NULL;
  g_autofree char *name = NULL;

  if (!g_shell_parse_argv (g_app_info_get_commandline (info) ?: "", NULL, &argv, NULL))
    return FALSE;

  for (char **word = argv + 1; *word != NULL; word++)
    if (**word != '-' && **word != '%')
      return FALSE;

  name = g_path_get_basename (argv[0]);
  return g_str_equal (name, program);
}

/* An application that owns no name on the bus still has the id of its desktop file. */
static void
read_desktop_ids (UiApplication *self, GList **installed)
{
  const char *program = self->names->len > 0 ? self->names->pdata[0] : NULL;

  if (program == NULL || self->ids->len > 0)
    return;

  *installed = *installed ?: g_app_info_get_all ();
  for (GList *each = *installed; each != NULL; each = each->next)
    if (starts_program (each->data, program))
      {
        const char *id = g_app_info_get_id (each->data);

        g_ptr_array_insert (self->names, 0, g_strndup (id, strlen (id) - strlen (".desktop")));
      }
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const char *first = *(const char *const *) a;
  const char *second = *(const char *const *) b;
  int by_role =
      g_str_has_prefix (first, "org.freedesktop.") - g_str_has_prefix (second, "org.freedesktop.");

  return by_role ?: (int) strlen (first) - (int) strlen (second);
}

static gboolean
is_allowed (UiApplication *self, Desktop *desktop)
{
  GPtrArray *lists[] = { self->ids, self->names };
  gboolean is_listed = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint j = 0; j < lists[i]->len; j++)
      {
        g_autofree char *lower = g_ascii_strdown (lists[i]->pdata[j], -1);

        if (matches_any (forbidden, lower))
          return FALSE;

        self->name = self->name ?: lists[i]->pdata[j];
        is_listed |=
            matches_any ((const char *const *) desktop->ui_applications, lists[i]->pdata[j]);
      }

  return is_listed;
}

GPtrArray *
ui_application_list (Desktop *desktop, UiBus *bus, GError **error)
{
  static const DesktopPeer registry = { ATSPI_PREFIX "Registry", ATSPI_ROOT,
                                        ATSPI_PREFIX "Accessible" };
  g_autoptr (GPtrArray) applications = g_ptr_array_new_with_free_func (application_free);
  g_autoptr (GPtrArray) owners = g_ptr_array_new_with_free_func (owner_free);
  g_autolist (GAppInfo) installed = NULL;

  ui_bus_call (bus, &registry, "GetChildren", NULL, "(a(so))", on_applications, applications);
  ui_bus_call_session (bus, &daemon_peer, "ListNames", NULL, "(as)", on_names, owners);
  if (!ui_bus_wait (bus, error))
    return NULL;

  for (guint i = applications->len; i > 0; i--)
    {
      UiApplication *self = applications->pdata[i - 1];

      for (guint j = 0; self->pid != 0 && j < owners->len; j++)
        if (((Owner *) owners->pdata[j])->pid == self->pid)
          g_ptr_array_add (self->ids, g_strdup (((Owner *) owners->pdata[j])->id));

      /* An application's own id is usually the shortest of its names. */
      g_ptr_array_sort (self->ids, compare_ids);
      read_program_names (self);
      read_desktop_ids (self, &installed);
      if (!is_allowed (self, desktop))
        g_ptr_array_remove_index (applications, i - 1);
    }

  return g_steal_pointer (&applications);
}

GPtrArray *
ui_application_find (Desktop *desktop, UiBus *bus, const char *name, GError **error)
{
  g_autofree char *wanted = g_strndup (
      name, strlen (name) - (g_str_has_suffix (name, ".desktop") ? strlen (".desktop") : 0));
  g_autofree char *lower = g_ascii_strdown (wanted, -1);
  g_autoptr (GPtrArray) found = ui_application_list (desktop, bus, error);

  if (found == NULL)
    return NULL;

  for (guint i = found->len; i > 0; i--)
    {
      UiApplication *self = found->pdata[i - 1];

      if (!g_str_equal (self->bus_name, wanted) &&
          !g_ptr_array_find_with_equal_func (self->ids, wanted, g_str_equal, NULL) &&
          !g_ptr_array_find_with_equal_func (self->names, wanted, g_str_equal, NULL))
        g_ptr_array_remove_index (found, i - 1);
    }

  if (found->len > 0)
    return g_steal_pointer (&found);

  if (matches_any (forbidden, lower))
    g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "Only the user may operate %.200s", wanted);
  else if (*wanted == ':' || matches_any ((const char *const *) desktop->ui_applications, wanted))
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                 "%.200s is not running, or does not take part in accessibility",
                 *wanted == ':' ? "The application" : wanted);
  else
    g_set_error (
        error, MCP_ERROR, MCP_ERROR_DENIED,
        "%.200s is not among the running applications that the setting ui_applications allows",
        wanted);
  return NULL;
}
