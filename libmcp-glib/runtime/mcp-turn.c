/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-turn.h"

#include "runtime/mcp-turn-private.h"

/* Freeing this many takes well under a turn. */
#define RELEASE_BATCH 256

typedef struct
{
  GSourceFunc step;
  gpointer data;
  GDestroyNotify destroy;
} Work;

static void
work_free (gpointer data)
{
  g_autofree Work *work = data;

  if (work->destroy != NULL)
    work->destroy (work->data);
}

static gboolean
take_turn (gpointer data)
{
  Work *work = data;
  gint64 turn = mcp_turn_begin ();

  while (work->step (work->data))
    if (mcp_turn_is_over (turn))
      return G_SOURCE_CONTINUE;

  return G_SOURCE_REMOVE;
}

/**
 * mcp_run_in_turns:
 * @step: (scope notified) (closure data) (destroy destroy): does a small part of the work, and
 *   returns whether more is left
 * @data: data for @step
 * @destroy: (nullable): called on @data at the end
 *
 * Does long work on the thread-default main context without holding it up.
 *
 * @step is called again and again: for a few milliseconds now, and then for as long in each
 * iteration. Short work is therefore done when this returns.
 *
 * Since: 1.2
 */
void
mcp_run_in_turns (GSourceFunc step, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GSource) source = NULL;
  Work *work;

  g_return_if_fail (step != NULL);

  work = g_new (Work, 1);
  *work = (Work){ step, data, destroy };
  if (!take_turn (work))
    {
      work_free (work);
      return;
    }

  source = g_idle_source_new ();
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_static_name (source, "[mcp-glib] turns");
  g_source_set_callback (source, take_turn, work, work_free);
  g_source_attach (source, g_main_context_get_thread_default ());
}

static gboolean
release_some (gpointer data)
{
  GPtrArray *array = data;

  g_ptr_array_set_size (array, (int) (array->len - MIN (array->len, RELEASE_BATCH)));
  return array->len > 0;
}

void
mcp_release_in_turns (GPtrArray *array)
{
  mcp_run_in_turns (release_some, array, (GDestroyNotify) g_ptr_array_unref);
}
