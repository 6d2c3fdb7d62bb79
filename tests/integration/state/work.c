/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A module whose tool leaves a trace of each run, so that tests can count runs across processes. */

#include <fcntl.h>
#include <mcp-glib.h>
#include <unistd.h>

#define SCHEMA                                                                          \
  "{\"type\": \"object\", \"properties\": {\"trace\": {\"type\": \"string\"},"          \
  " \"ms\": {\"type\": \"number\"}, \"hold_ms\": {\"type\": \"integer\"},"              \
  " \"task\": {\"enum\": [\"if able\", \"always\"]}, \"ask\": {\"type\": \"integer\"}," \
  " \"fail\": {\"type\": \"string\"}, \"limit\": {\"type\": \"number\"}}}"

static void
trace (McpRequest *request, const char *mark)
{
  const char *path = mcp_request_get_string (request, "trace");
  int fd = path != NULL ? open (path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

  if (fd >= 0)
    {
      g_assert_cmpint (write (fd, mark, 1), ==, 1);
      close (fd);
    }
}

static void
on_cancelled (GCancellable *cancellable, gpointer request)
{
  trace (request, "c");
}

static gboolean
finish (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (GEnumClass) codes = g_type_class_ref (MCP_TYPE_ERROR);
  const char *failure = mcp_request_get_string (request, "fail");
  g_autoptr (JsonNode) result = json_node_new (JSON_NODE_OBJECT);
  g_autofree char *unique = g_uuid_string_random ();

  if (g_strcmp0 (failure, "protocol") == 0)
    g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INTERNAL, "As asked");
  else if (failure != NULL)
    g_set_error_literal (error, MCP_ERROR, g_enum_get_value_by_nick (codes, failure)->value,
                         "As asked");
  if (failure != NULL)
    return FALSE;

  json_node_take_object (result, json_object_new ());
  json_object_set_string_member (json_node_get_object (result), "run", unique);
  json_object_set_string_member (json_node_get_object (result), "answers", user_data);
  mcp_request_return_structured (request, result);
  return TRUE;
}

static char *
ask (McpRequest *request, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (GString) actions = g_string_new (NULL);

  for (int i = 1; i <= mcp_request_get_int (request, "ask", 0); i++)
    {
      g_autofree char *key = g_strdup_printf ("q%d", i);
      g_autoptr (JsonNode) answer = mcp_request_ask (request, key, question, *error ? NULL : error);

      if (answer != NULL)
        g_string_append_printf (
            actions, "%s;",
            json_object_get_string_member (json_node_get_object (answer), "action"));
    }

  return *error == NULL ? g_strdup (actions->str) : NULL;
}

static gboolean
work (McpRequest *request, gpointer user_data, GError **error)
{
  const char *task = mcp_request_get_string (request, "task");
  gboolean insist = g_strcmp0 (task, "always") == 0;
  char *answers;

  if (task != NULL && !mcp_request_start_task (request, insist ? error : NULL) && insist)
    return FALSE;
  if (mcp_request_has_argument (request, "limit"))
    mcp_request_set_timeout (request, mcp_request_get_double (request, "limit", 0));

  answers = ask (request, error);
  if (answers == NULL)
    return FALSE;

  g_signal_connect_object (mcp_request_get_cancellable (request), "cancelled",
                           G_CALLBACK (on_cancelled), request, 0);
  trace (request, "s");
  mcp_request_heartbeat (request, "Under way");
  g_usleep (mcp_request_get_int (request, "hold_ms", 0) * G_TIME_SPAN_MILLISECOND);
  mcp_request_call_later (request, mcp_request_get_double (request, "ms", 0) / 1000, finish,
                          answers, g_free);
  return TRUE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("work", "For the tests", SCHEMA);
  g_autoptr (McpTool) threaded = mcp_tool_new ("work_on_thread", "For the tests", SCHEMA);

  mcp_tool_set_idempotency (tool, TRUE);
  mcp_feature_set_blocking (MCP_FEATURE (threaded), TRUE);
  return mcp_plugin_add_tool (plugin, tool, work, NULL, NULL, error) &&
         mcp_plugin_add_tool (plugin, threaded, work, NULL, NULL, error);
}

MCP_DEFINE_MODULE (load, NULL, NULL)
