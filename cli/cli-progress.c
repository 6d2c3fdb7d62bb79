/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-progress.h"
#include "cli-terminal.h"

#include <glib/gi18n-lib.h>

#define BAR_WIDTH 20
#define FRAME_MILLISECONDS 100
#define QUIET_FRAMES 5

struct _McpCliProgress
{
  McpCall *call;
  char *label;
  char *message;
  double fraction; /* negative while it is unknown */
  gint64 start;
  gboolean reported;
  guint frame;
  guint frame_source;
};

static void
draw (McpCliProgress *self)
{
  g_autoptr (GString) line = g_string_new (self->label);
  gboolean unicode = g_get_charset (NULL);
  guint bounce = self->frame % (2 * (BAR_WIDTH - 3));
  guint from = self->fraction < 0 ? MIN (bounce, 2 * (BAR_WIDTH - 3) - bounce) : 0;
  guint to = self->fraction < 0 ? from + 3 : (guint) (self->fraction * BAR_WIDTH);

  g_string_append (line, "  ");
  for (guint i = 0; i < BAR_WIDTH; i++)
    {
      if (i >= from && i < to)
        g_string_append (line, unicode ? "█" : "#");
      else
        g_string_append (line, unicode ? "░" : ".");
    }

  if (self->fraction >= 0)
    g_string_append_printf (line, " %3.0f%%", self->fraction * 100);

  g_string_append (line, "  ");
  g_string_append_printf (line, _ ("%.1f s"),
                          (double) (g_get_monotonic_time () - self->start) / G_USEC_PER_SEC);

  if (self->message != NULL)
    g_string_append_printf (line, "  %s", self->message);

  mcp_cli_set_status_line (line->str);
}

static gboolean
on_frame (gpointer user_data)
{
  McpCliProgress *self = user_data;

  if (++self->frame >= QUIET_FRAMES || self->reported)
    draw (self);

  return G_SOURCE_CONTINUE;
}

static void
set_message (McpCliProgress *self, const char *message)
{
  g_free (self->message);
  self->message = g_strdup (message);

  if (!self->reported)
    draw (self);
  self->reported = TRUE;
}

static void
on_progress (McpCall *call, double progress, double total, const char *message, gpointer user_data)
{
  McpCliProgress *self = user_data;

  self->fraction = total > 0 ? CLAMP (progress / total, 0, 1) : -1;
  set_message (self, message);
}

static void
on_task_changed (McpCall *call,
                 const char *id,
                 const char *status,
                 const char *message,
                 gpointer user_data)
{
  set_message (user_data, message != NULL ? message : status);
}

McpCliProgress *
mcp_cli_progress_new (McpCall *call, const char *label)
{
  McpCliProgress *self = g_new0 (McpCliProgress, 1);

  self->call = g_object_ref (call);
  self->label = g_strdup (label);
  self->fraction = -1;
  self->start = g_get_monotonic_time ();

  if (mcp_cli_is_terminal (stderr))
    {
      g_signal_connect (call, "progress", G_CALLBACK (on_progress), self);
      g_signal_connect (call, "task-changed", G_CALLBACK (on_task_changed), self);
      self->frame_source = g_timeout_add (FRAME_MILLISECONDS, on_frame, self);
    }

  return self;
}

void
mcp_cli_progress_free (McpCliProgress *self)
{
  mcp_cli_set_status_line (NULL);

  g_clear_handle_id (&self->frame_source, g_source_remove);
  g_signal_handlers_disconnect_by_data (self->call, self);
  g_object_unref (self->call);
  g_free (self->label);
  g_free (self->message);
  g_free (self);
}
