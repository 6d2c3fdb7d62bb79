/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-view.h"

#include "ui-outline.h"
#include "ui-tidy.h"

/* GTK 4 shows a button as pressed for a quarter of a second before it counts as clicked. */
#define FIRST_LOOK_SECONDS 0.35
#define QUIET_SECONDS 0.1
#define LAST_LOOK_SECONDS 1.5

UiNode *
ui_view_read (Desktop *desktop,
              UiBus *bus,
              const char *bus_name,
              const UiPage *page,
              GError **error)
{
  UiNode *tree = ui_read_tree (bus, desktop->ui_refs, bus_name, page, error);

  if (tree != NULL)
    ui_tidy (tree);
  return tree;
}

static GPtrArray *
list_lines (Desktop *desktop, UiNode *tree)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (g_free);

  ui_outline_add (lines, desktop->ui_refs, tree, NULL);
  return lines;
}

static void
wait_for_quiet (UiBus *bus, GTimer *timer)
{
  GCancellable *cancellable = mcp_request_get_cancellable (ui_bus_get_request (bus));

  while (g_timer_elapsed (timer, NULL) < LAST_LOOK_SECONDS &&
         !g_cancellable_is_cancelled (cancellable))
    if (!ui_bus_wait_for_event (
            bus, MAX (QUIET_SECONDS, FIRST_LOOK_SECONDS - g_timer_elapsed (timer, NULL))))
      return;
}

static char *
describe_changes (Desktop *desktop, UiBus *bus, UiNode *before, const UiPage *page)
{
  g_autoptr (GPtrArray) old_lines = list_lines (desktop, before);
  g_autoptr (GTimer) timer = g_timer_new ();

  do
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (UiNode) after = NULL;
      g_autoptr (GPtrArray) new_lines = NULL;
      g_autoptr (GPtrArray) changes = NULL;

      wait_for_quiet (bus, timer);
      after = ui_view_read (desktop, bus, before->bus_name, page, &error);
      if (after == NULL)
        return g_strconcat ("Done, but what has changed cannot be seen. ", error->message, NULL);
      if (after->children->len == 0 && before->children->len > 0)
        return g_strdup ("Done. The application has no window any more.");

      new_lines = list_lines (desktop, after);
      changes = ui_outline_compare (old_lines, new_lines);
      if (changes->len > 0)
        return ui_outline_join (changes);
    }
  while (g_timer_elapsed (timer, NULL) < LAST_LOOK_SECONDS &&
         ui_bus_wait_for_event (bus, LAST_LOOK_SECONDS - g_timer_elapsed (timer, NULL)));

  return g_strdup ("Done. Nothing has changed so far.");
}

/* It is never a failure, since the action has been taken and must not be tried again. */
void
ui_view_return_changes (Desktop *desktop, UiBus *bus, UiNode *before, const UiPage *page)
{
  g_autofree char *text = describe_changes (desktop, bus, before, page);

  mcp_request_return_text (ui_bus_get_request (bus), text);
}
