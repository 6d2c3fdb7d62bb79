/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-task-record-private.h"

#include "runtime/mcp-error.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

#include <glib/gi18n-lib.h>

/* A task's record is what tasks/get shows, and the "answers" that its process has yet to take. The
 * task has ended when the record has no holder. */

#define POLL_INTERVAL_MS "500"
#define INTERRUPTED "The server stopped while the task was running. It may have had effects."

typedef struct
{
  const McpTaskRecords *records;
  McpTaskChange change;
  char *text;
  McpTaskRecordFunc func;
  gpointer object;
  gint64 task_timeout;
  gint64 retention;
  gboolean ended;
} Change;

char *
mcp_task_record_make_error (int code, const char *message, const char *data)
{
  GString *error = g_string_new (NULL);

  mcp_json_begin_object (error, NULL);
  mcp_json_add_int (error, "code", code);
  mcp_json_add_string (error, "message", message);
  mcp_json_add_raw (error, "data", data);
  mcp_json_end_object (error);
  return g_string_free (error, FALSE);
}

static void
set_time (GTree *members, const char *key)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *text = g_date_time_format (now, "\"%Y-%m-%dT%H:%M:%S.%fZ\"");

  mcp_text_map_set (members, key, text);
}

static void
extend_life (GTree *members, McpRecord *record, gint64 span)
{
  const char *old_ttl = g_tree_lookup (members, "ttlMs");
  gint64 now = g_get_real_time ();
  gint64 created =
      old_ttl != NULL ? record->expires - g_ascii_strtoll (old_ttl, NULL, 10) * 1000 : now;
  gint64 ttl = (now + span - created) / 1000;
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, ttl);

  record->expires = created + ttl * 1000;
  mcp_text_map_set (members, "ttlMs", text);
}

static void
set_status (GTree *members, const char *status, const char *key, const char *text)
{
  mcp_text_map_set (members, "status", status);
  mcp_text_map_set (members, "statusMessage", NULL);
  mcp_text_map_set (members, "inputRequests", NULL);
  mcp_text_map_set (members, "answers", NULL);
  if (key != NULL)
    mcp_text_map_set (members, key, text);
}

static void
end (Change *self,
     GTree *members,
     McpRecord *record,
     const char *status,
     const char *key,
     const char *text)
{
  set_status (members, status, key, text);
  extend_life (members, record, self->retention);
  record->holder = MCP_HOLDER_NOBODY;
}

/* Returns whether any of @responses was asked for. */
static gboolean
take_responses (GTree *members, const char *responses)
{
  g_autoptr (GTree) given = mcp_text_map_new ();
  g_autoptr (GTree) open = mcp_text_map_new ();
  g_autoptr (GTree) answers = mcp_text_map_new ();
  gboolean changed = FALSE;

  mcp_text_map_add_text (given, responses);
  mcp_text_map_add_text (open, g_tree_lookup (members, "inputRequests"));
  mcp_text_map_add_text (answers, g_tree_lookup (members, "answers"));

  MCP_TREE_FOREACH (node, given)
  if (g_tree_remove (open, g_tree_node_key (node)))
    {
      mcp_text_map_set (answers, g_tree_node_key (node), g_tree_node_value (node));
      changed = TRUE;
    }

  if (g_tree_nnodes (open) > 0)
    mcp_text_map_set_object (members, "inputRequests", open);
  else if (changed)
    set_status (members, "\"working\"", NULL, NULL);
  if (changed)
    mcp_text_map_set_object (members, "answers", answers);
  return changed;
}

static gboolean
apply (Change *self, GTree *members, McpRecord *record)
{
  switch (self->change)
    {
    case MCP_TASK_CHANGE_CREATE:
      set_status (members, "\"working\"", "taskId", self->text);
      set_time (members, "createdAt");
      mcp_text_map_set (members, "pollIntervalMs", POLL_INTERVAL_MS);
      extend_life (members, record, self->task_timeout + self->retention);
      record->holder = MCP_HOLDER_SELF;
      return TRUE;

    case MCP_TASK_CHANGE_DESCRIBE:
      mcp_text_map_set (members, "statusMessage", self->text);
      return TRUE;

    case MCP_TASK_CHANGE_ASK:
      set_status (members, "\"input_required\"", "inputRequests", self->text);
      extend_life (members, record, self->task_timeout + self->retention);
      return TRUE;

    case MCP_TASK_CHANGE_ANSWER:
      return take_responses (members, self->text);

    case MCP_TASK_CHANGE_COMPLETE:
      end (self, members, record, "\"completed\"", "result", self->text);
      return TRUE;

    case MCP_TASK_CHANGE_FAIL:
      end (self, members, record, "\"failed\"", "error", self->text);
      return TRUE;

    case MCP_TASK_CHANGE_CANCEL:
      end (self, members, record, "\"cancelled\"", NULL, NULL);
      return TRUE;

    case MCP_TASK_CHANGE_NONE:
    default:
      return FALSE;
    }
}

static McpStoreAction
change_edit (GTree *members, McpRecord *record, gpointer data)
{
  Change *self = data;
  gboolean changed = FALSE;

  if (record->holder == MCP_HOLDER_DEAD)
    {
      g_autofree char *error =
          mcp_task_record_make_error (MCP_PROTOCOL_ERROR_INTERNAL, INTERRUPTED, NULL);

      end (self, members, record, "\"failed\"", "error", error);
      mcp_text_map_set (members, "statusMessage", "\"" INTERRUPTED "\"");
      changed = TRUE;
    }
  else if (record->holder != MCP_HOLDER_NOBODY || self->change == MCP_TASK_CHANGE_CREATE)
    {
      changed = apply (self, members, record);
    }

  /* A handler can move its deadline past what the record was made for. */
  if (record->holder != MCP_HOLDER_NOBODY && record->expires - g_get_real_time () < self->retention)
    {
      extend_life (members, record, self->task_timeout + self->retention);
      changed = TRUE;
    }

  if (changed)
    set_time (members, "lastUpdatedAt");
  self->ended = record->holder == MCP_HOLDER_NOBODY;
  return changed ? MCP_STORE_WRITE : MCP_STORE_KEEP;
}

/* A task must not look as if it still ran because its result does not fit. */
static void
report_lost_result (const McpTaskRecords *records, const char *key, const GError *error)
{
  g_autofree char *message = g_strconcat ("The result could not be stored: ", error->message, NULL);
  g_autofree char *text = mcp_task_record_make_error (MCP_PROTOCOL_ERROR_INTERNAL, message, NULL);

  mcp_task_record_change (records, key, MCP_TASK_CHANGE_FAIL, text, NULL, NULL);
}

static void
change_done (const char *key, GTree *members, const GError *error, gpointer data)
{
  Change *self = data;
  g_autofree char *answers = g_strdup (g_tree_lookup (members, "answers"));
  g_autoptr (GString) text = g_string_new (NULL);
  const char *shown;

  g_tree_remove (members, "answers");
  mcp_text_map_write_members (members, text);
  shown = error == NULL && text->len > 0 ? text->str : NULL;

  if (error == NULL)
    self->records->seen (key, shown, answers, self->ended, self->records->user_data);
  else if (self->change == MCP_TASK_CHANGE_COMPLETE)
    report_lost_result (self->records, key, error);
  else if (self->func == NULL)
    g_message (_ ("Cannot store a task: %s"), error->message);

  if (self->func != NULL)
    self->func (shown, error, self->object);
}

static void
change_free (gpointer data)
{
  Change *self = data;

  g_clear_object (&self->object);
  g_free (self->text);
  g_free (self);
}

void
mcp_task_record_change (const McpTaskRecords *records,
                        const char *key,
                        McpTaskChange change,
                        const char *text,
                        McpTaskRecordFunc func,
                        gpointer object)
{
  static const McpStoreJobFuncs funcs = { change_edit, change_done, change_free };
  Change *self = g_new0 (Change, 1);
  McpStoreRetry retry = MCP_STORE_RETRY_NEVER;

  self->records = records;
  self->change = change;
  self->text = g_strdup (text);
  self->func = func;
  self->object = object != NULL ? g_object_ref (object) : NULL;
  self->task_timeout =
      mcp_seconds_to_span (records->policy->task_timeout + records->policy->input_timeout);
  self->retention = mcp_seconds_to_span (records->policy->retention);

  if (object == NULL && (change == MCP_TASK_CHANGE_FAIL || change == MCP_TASK_CHANGE_CANCEL))
    retry = MCP_STORE_RETRY_ALWAYS;
  else if (change == MCP_TASK_CHANGE_COMPLETE)
    retry = MCP_STORE_RETRY_WHILE_AWAY;

  mcp_store_queue_push (records->store, key, retry, &funcs, self);
}
