/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-json.h"

#include "text-encoding.h"

struct _ExecJson
{
  GString *output; /* NULL once it has passed the limit */
  gsize max_bytes;
  char *label;

  char *outcome;
  char *errors; /* what came on stderr */
};

ExecJson *
exec_json_new (JsonObject *settings)
{
  ExecJson *self = g_new0 (ExecJson, 1);

  self->output = g_string_new (NULL);
  self->max_bytes = json_object_get_int_member (settings, "max_json_bytes");
  self->label = g_strdup (mcp_json_object_get_string (settings, "encoding"));
  return self;
}

void
exec_json_free (ExecJson *self)
{
  if (self->output != NULL)
    g_string_free (self->output, TRUE);
  g_free (self->label);
  g_free (self->outcome);
  g_free (self->errors);
  g_free (self);
}

void
exec_json_append (ExecJson *self, GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  if (self->output == NULL)
    return;

  if (self->output->len + size > self->max_bytes)
    g_string_free (g_steal_pointer (&self->output), TRUE);
  else
    g_string_append_len (self->output, data, (gssize) size);
}

/* It has no structured content, which a client would hold against the tool's outputSchema. */
static McpResult *
describe_failure (ExecJson *self, const char *cause)
{
  g_autofree char *text = g_strconcat (cause, self->outcome, NULL);
  McpResult *result = mcp_result_new ();

  mcp_result_add_text (result, text);
  mcp_result_set_is_error (result, TRUE);
  return result;
}

static McpResult *
parse (ExecJson *self)
{
  g_autofree char *text = text_decode (self->output->str, self->output->len, self->label);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) value = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, &error);
  McpResult *result;

  if (value == NULL)
    {
      g_autofree char *cause = g_strdup_printf (
          "The command has run, but its stdout is not one JSON value: %s\n", error->message);

      return describe_failure (self, cause);
    }

  result = mcp_result_new ();
  mcp_result_set_structured (result, value);
  if (*self->errors != '\0')
    {
      g_autofree char *errors = g_strconcat ("[stderr]\n", self->errors, NULL);

      mcp_result_add_text (result, g_strchomp (text));
      mcp_result_add_text (result, errors);
    }

  return result;
}

static void
parse_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, parse (data), g_object_unref);
}

static void
on_parsed (GObject *source, GAsyncResult *task, gpointer user_data)
{
  g_autoptr (McpRequest) request = user_data;
  g_autoptr (McpResult) result = g_task_propagate_pointer (G_TASK (task), NULL);

  mcp_request_return_result (request, result);
}

void
exec_json_answer (ExecJson *self, McpRequest *request, McpResult *outcome, Workers *workers)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_parsed, g_object_ref (request));
  JsonObject *report = json_node_get_object (mcp_result_get_structured (outcome));

  self->outcome = mcp_result_dup_text (outcome);
  self->errors = g_strdup (json_object_get_string_member (report, "stderr"));
  g_task_set_task_data (task, self, (GDestroyNotify) exec_json_free);

  if (mcp_result_get_is_error (outcome))
    {
      g_task_return_pointer (task, describe_failure (self, ""), g_object_unref);
    }
  else if (self->output == NULL)
    {
      g_autofree char *cause =
          g_strdup_printf ("The command has run, but its JSON passes the limit of %" G_GSIZE_FORMAT
                           " bytes (max_json_bytes). Ask for less.\n",
                           self->max_bytes);

      g_task_return_pointer (task, describe_failure (self, cause), g_object_unref);
    }
  else
    {
      workers_run (workers, task, parse_in_thread);
    }
}
