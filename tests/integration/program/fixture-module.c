/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A module that shows what it was given, and misbehaves on request. */

#include <mcp-glib.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SETTINGS                                                                     \
  "{\"additionalProperties\": false, \"properties\": {"                              \
  "\"label\": {\"type\": \"string\", \"default\": \"plain\"},"                       \
  "\"max_rows\": {\"type\": \"integer\"}, \"paths\": {\"type\": \"array\"},"         \
  "\"limits\": {\"additionalProperties\": false, \"properties\": {\"read\": true}}," \
  "\"load\": {\"enum\": [\"now\", \"later\", \"never\", \"fail\"], \"default\": \"now\"}}}"

#define TOOL_KEYS                                                \
  "{\"additionalProperties\": false, \"required\": [\"reply\"]," \
  "\"properties\": {\"reply\": {\"type\": \"string\"}}}"

/* Shared by every plugin, so that one version can release the calls of another. */
static GQueue held;

static const char *
get_label (McpPlugin *plugin)
{
  return json_object_get_string_member (mcp_plugin_get_settings (plugin), "label");
}

static gboolean
show_settings (McpRequest *request, gpointer plugin, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autofree char *resolved = mcp_plugin_resolve_path (plugin, "data/../file");
  g_auto (GStrv) private_paths = mcp_plugin_dup_private_paths (plugin);
  g_autofree char *private_lines = g_strjoinv ("\n", private_paths);

  json_object_set_object_member (object, "settings",
                                 json_object_ref (mcp_plugin_get_settings (plugin)));
  json_object_set_string_member (object, "resolved", resolved);
  json_object_set_string_member (object, "private", private_lines);
  json_object_set_int_member (object, "pid", getpid ());
  mcp_request_return_structured (request, node);
  return TRUE;
}

static gboolean
say_label (McpRequest *request, gpointer plugin, GError **error)
{
  mcp_request_return_text (request, get_label (plugin));
  return TRUE;
}

static gboolean
hold (McpRequest *request, gpointer plugin, GError **error)
{
  g_object_set_data_full (G_OBJECT (request), "label", g_strdup (get_label (plugin)), g_free);
  g_queue_push_tail (&held, g_object_ref (request));
  g_message ("holding %u", held.length);
  return TRUE;
}

static gboolean
release (McpRequest *request, gpointer plugin, GError **error)
{
  g_autofree char *count = g_strdup_printf ("%u", held.length);

  for (guint n = held.length; n > 0; n--)
    {
      g_autoptr (McpRequest) waiting = g_queue_pop_head (&held);

      mcp_request_return_text (waiting, g_object_get_data (G_OBJECT (waiting), "label"));
    }

  mcp_request_return_text (request, count);
  return TRUE;
}

static gboolean
print (McpRequest *request, gpointer plugin, GError **error)
{
  printf ("from printf\n");
  fflush (stdout);
  g_assert_cmpint (write (STDOUT_FILENO, "from write\n", 11), ==, 11);
  g_debug ("from g_debug");
  return say_label (request, plugin, error);
}

static gboolean
crash (McpRequest *request, gpointer plugin, GError **error)
{
  raise (SIGSEGV);
  return FALSE;
}

static gboolean
never_return (McpRequest *request, gpointer plugin, GError **error)
{
  for (;;)
    g_usleep (G_USEC_PER_SEC);

  return FALSE;
}

static gboolean
take_longer (McpRequest *request, gpointer plugin, GError **error)
{
  mcp_request_set_timeout (request, 60);
  mcp_request_call_later (request, mcp_request_get_double (request, "seconds", 0), say_label,
                          plugin, NULL);
  return TRUE;
}

static gboolean
report (McpRequest *request, gpointer plugin, GError **error)
{
  g_autoptr (JsonNode) data = mcp_json_parse ("\"working\"", -1, NULL);

  mcp_request_report_progress (request, 1, 2, "half");
  mcp_request_log (request, MCP_LOG_LEVEL_WARNING, "fixture", data);
  return say_label (request, plugin, error);
}

static gboolean
ask (McpRequest *request, gpointer plugin, GError **error)
{
  const char *schema = "{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}";
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Who?", schema);
  g_autoptr (JsonNode) answer = NULL;

  if (mcp_request_get_boolean (request, "task", FALSE))
    mcp_request_start_task (request, NULL);

  answer = mcp_request_ask (request, "who", question, error);
  if (answer != NULL)
    mcp_request_return_structured (request, answer);
  return answer != NULL;
}

static gboolean
work_as_task (McpRequest *request, gpointer plugin, GError **error)
{
  McpTask *task = mcp_request_start_task (request, NULL);

  if (task != NULL)
    mcp_task_set_status_message (task, "on hold");
  return hold (request, plugin, error);
}

static gboolean
grow (McpRequest *request, gpointer plugin, GError **error)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("grown", NULL, NULL);

  return mcp_plugin_add_tool (plugin, tool, say_label, plugin, NULL, error) &&
         say_label (request, plugin, error);
}

static gboolean
touch (McpRequest *request, gpointer plugin, GError **error)
{
  mcp_server_notify_resource_updated (mcp_plugin_get_server (plugin),
                                      mcp_request_get_string (request, "uri"));
  return say_label (request, plugin, error);
}

static gboolean
greet (McpRequest *request, gpointer plugin, GError **error)
{
  const char *name = mcp_request_get_string (request, "name");
  g_autofree char *text = g_strconcat ("Hello, ", name, NULL);

  if (g_strcmp0 (name, "nobody") == 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "No such person");
      return FALSE;
    }

  mcp_request_return_text (request, text);
  return TRUE;
}

static gboolean
complete (McpRequest *request, gpointer plugin, GError **error)
{
  const char *typed;
  const char *argument = mcp_request_get_completion_argument (request, &typed);
  g_autofree char *value = g_strconcat (typed, "-", argument, NULL);

  mcp_request_return_completions (request, (const char *const[]){ value, NULL });
  return TRUE;
}

static gboolean
reply_as_declared (McpRequest *request, gpointer tool, GError **error)
{
  g_auto (GStrv) filled = mcp_placeholders_fill (
      tool, g_object_get_data (tool, "reply"),
      json_node_get_object (mcp_request_get_arguments (request)), NULL, NULL, error);
  g_autofree char *text = NULL;

  if (filled == NULL)
    return FALSE;

  text = g_strjoinv ("|", filled);
  if (!g_str_equal (text, "never"))
    mcp_request_return_text (request, text);
  return TRUE;
}

static gboolean
add_declared_tools (McpPlugin *plugin, GError **error)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);

  for (guint i = 0; i < tools->len; i++)
    {
      McpTool *tool = g_ptr_array_index (tools, i);
      JsonObject *keys = mcp_plugin_get_declaration (plugin, tool);
      char *reply =
          mcp_plugin_expand (plugin, json_object_get_string_member (keys, "reply"), error);

      if (reply == NULL)
        {
          mcp_plugin_locate_error (plugin, tool, "reply", error);
          return FALSE;
        }

      g_object_set_data_full (G_OBJECT (tool), "reply", reply, g_free);
      if (!mcp_plugin_add_tool (plugin, tool, reply_as_declared, tool, NULL, error))
        return FALSE;
    }

  return TRUE;
}

static void
add_tools (McpPlugin *plugin)
{
  static const struct
  {
    const char *name;
    McpHandler handler;
    gboolean blocking;
  } tools[] = {
    { "label", say_label },   { "settings", show_settings },
    { "hold", hold },         { "release", release },
    { "print", print },       { "crash", crash },
    { "spin", never_return }, { "stick", never_return, TRUE },
    { "report", report },     { "take_longer", take_longer },
    { "ask", ask },           { "task", work_as_task },
    { "grow", grow },         { "touch", touch },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      g_autoptr (McpTool) tool = mcp_tool_new (tools[i].name, "A tool of the fixture", NULL);

      mcp_feature_set_blocking (MCP_FEATURE (tool), tools[i].blocking);
      g_assert_true (mcp_plugin_add_tool (plugin, tool, tools[i].handler, plugin, NULL, NULL));
    }
}

/* The URIs hold the plugin's name, so that several plugins do not clash. */
static void
add_other_features (McpPlugin *plugin)
{
  g_autofree char *uri = g_strconcat ("test://", mcp_plugin_get_name (plugin), "/label", NULL);
  g_autofree char *pattern =
      g_strconcat ("test://", mcp_plugin_get_name (plugin), "/people/{name}", NULL);
  g_autoptr (McpResource) resource = mcp_resource_new (uri, "label", "text/plain");
  g_autoptr (McpResource) people = mcp_resource_new_template (pattern, "people", "text/plain");
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("greet", NULL);

  mcp_prompt_add_argument (prompt, "name", NULL, TRUE);
  g_assert_true (mcp_plugin_add_resource (plugin, resource, say_label, plugin, NULL, NULL));
  g_assert_true (mcp_plugin_add_resource (plugin, people, greet, plugin, NULL, NULL));
  g_assert_true (mcp_plugin_add_prompt (plugin, prompt, greet, plugin, NULL, NULL));
  mcp_plugin_set_completer (plugin, MCP_FEATURE (people), complete, NULL, NULL);
  mcp_plugin_set_completer (plugin, MCP_FEATURE (prompt), complete, NULL, NULL);
}

static void
on_unload (McpPlugin *plugin)
{
  g_message ("unloaded %s", get_label (plugin));
}

static void
on_subscription_changed (McpPlugin *plugin, const char *uri, gboolean subscribed)
{
  g_message ("%s %s %s", get_label (plugin), subscribed ? "watches" : "forgets", uri);
}

static gboolean
finish_loading (gpointer plugin)
{
  mcp_plugin_finish_load (plugin, NULL);
  return G_SOURCE_REMOVE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  const char *when = json_object_get_string_member (mcp_plugin_get_settings (plugin), "load");

  g_signal_connect (plugin, "unload", G_CALLBACK (on_unload), NULL);
  g_signal_connect (plugin, "subscription-changed", G_CALLBACK (on_subscription_changed), NULL);
  add_tools (plugin);
  add_other_features (plugin);

  if (g_str_equal (when, "fail"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, "Told to fail");
      mcp_plugin_locate_error (plugin, NULL, "load", error);
      return FALSE;
    }

  if (!g_str_equal (when, "now"))
    mcp_plugin_defer_load (plugin);
  if (g_str_equal (when, "later"))
    g_timeout_add_full (G_PRIORITY_DEFAULT, 300, finish_loading, g_object_ref (plugin),
                        g_object_unref);

  return add_declared_tools (plugin, error);
}

MCP_DEFINE_MODULE (load, SETTINGS, TOOL_KEYS)
