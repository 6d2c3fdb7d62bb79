/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-tool-search.h"

#include "protocol/mcp-feature-private.h"
#include "server-tool-index.h"
#include "server/mcp-server-private.h"
#include "json/mcp-json-writer-private.h"

/* The tool that is called has the deadline that counts. */
#define CALL_SECONDS (7 * 24 * 3600)

#define SEARCH_DESCRIPTION                                                                      \
  "Finds tools. This server has more tools than it lists: search whenever you need one. Gives " \
  "the definitions of the best matches; run one with call_tool."
#define SEARCH_SCHEMA                                                                              \
  "{\"type\": \"object\", \"additionalProperties\": false, \"required\": [\"query\"], "            \
  "\"properties\": {"                                                                              \
  "\"query\": {\"type\": \"string\", \"maxLength\": 1000, \"description\": \"A few words for the " \
  "action and the thing, such as 'list pull requests', or a tool's name\"},"                       \
  "\"limit\": {\"type\": \"integer\", \"minimum\": 1, \"maximum\": 50, \"default\": 5}}}"
#define CALL_DESCRIPTION "Runs a tool that search_tools has found."
#define CALL_SCHEMA                                                                                \
  "{\"type\": \"object\", \"additionalProperties\": false, \"required\": [\"name\"], "             \
  "\"properties\": {"                                                                              \
  "\"name\": {\"type\": \"string\"}, \"arguments\": {\"type\": \"object\", \"description\": \"As " \
  "the tool's inputSchema says\"}}}"

/* The tools that one client may use. Their index is kept for the next search among the same. */
typedef struct
{
  GPtrArray *tools;
  GPtrArray *names;
  GMutex mutex;
  ToolIndex *index; /* made by the first search */
} Catalogue;

typedef struct
{
  McpServer *server;
  McpFeature *own[2];
  Catalogue *last;
} Search;

static void
catalogue_clear (gpointer data)
{
  Catalogue *self = data;

  g_clear_pointer (&self->index, tool_index_free);
  g_mutex_clear (&self->mutex);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->tools);
}

static void
catalogue_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, catalogue_clear);
}

static Catalogue *
dup_catalogue (Search *self, McpRequest *request)
{
  g_autoptr (GPtrArray) tools = mcp_server_list_features (self->server, MCP_TYPE_TOOL, request);

  for (gsize i = 0; i < G_N_ELEMENTS (self->own); i++)
    g_ptr_array_remove (tools, self->own[i]);

  if (self->last != NULL && self->last->tools->len == tools->len &&
      (tools->len == 0 ||
       memcmp (self->last->tools->pdata, tools->pdata, tools->len * sizeof (gpointer)) == 0))
    return g_atomic_rc_box_acquire (self->last);

  g_clear_pointer (&self->last, catalogue_unref);
  self->last = g_atomic_rc_box_new0 (Catalogue);
  self->last->tools = g_ptr_array_ref (tools);
  self->last->names = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&self->last->mutex);
  for (guint i = 0; i < tools->len; i++)
    g_ptr_array_add (self->last->names,
                     g_strdup (mcp_server_get_feature_name (self->server, tools->pdata[i])));

  return g_atomic_rc_box_acquire (self->last);
}

static GArray *
find (Catalogue *self, const char *query, guint limit, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  GArray *positions;
  guint named;

  if (self->index == NULL &&
      (self->index = tool_index_new (self->tools, self->names, error)) == NULL)
    return NULL;

  positions = tool_index_search (self->index, query, limit, error);
  if (positions == NULL ||
      !g_ptr_array_find_with_equal_func (self->names, query, g_str_equal, &named))
    return positions;

  for (guint i = 0; i < positions->len; i++)
    if (g_array_index (positions, guint, i) == named)
      g_array_remove_index (positions, i);
  g_array_prepend_val (positions, named);
  return g_array_set_size (positions, MIN (positions->len, limit));
}

static void
search_in_thread (GTask *task, gpointer request, gpointer data, GCancellable *cancellable)
{
  Catalogue *self = data;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) positions = find (self, mcp_request_get_string (request, "query"),
                                       mcp_request_get_int (request, "limit", 1), &error);

  mcp_json_begin_object (text, NULL);
  mcp_json_begin_array (text, "tools");
  for (guint i = 0; positions != NULL && i < positions->len; i++)
    {
      guint position = g_array_index (positions, guint, i);

      mcp_json_add_key (text, NULL);
      mcp_feature_write (self->tools->pdata[position], self->names->pdata[position],
                         MCP_REVISION_LATEST, text);
    }
  mcp_json_end_array (text);
  mcp_json_end_object (text);

  if (positions != NULL)
    mcp_request_return_structured_text (request, text->str);
  else
    mcp_request_return_error (request, error);
  g_task_return_boolean (task, TRUE);
}

static void
on_listed (GObject *source, GAsyncResult *outcome, gpointer search)
{
  McpRequest *request = MCP_REQUEST (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) listing = mcp_request_forward_finish (request, outcome, &error);
  g_autoptr (GTask) task = NULL;

  if (listing == NULL)
    {
      mcp_request_return_error (request, error);
      return;
    }

  task = g_task_new (request, NULL, NULL, NULL);
  g_task_set_source_tag (task, on_listed);
  g_task_set_task_data (task, dup_catalogue (search, request), catalogue_unref);
  g_task_run_in_thread (task, search_in_thread);
}

/* A listing waits for the plugins that are loading. */
static gboolean
search_tools (McpRequest *request, gpointer search, GError **error)
{
  g_autoptr (JsonNode) params = mcp_json_parse ("{}", -1, NULL);

  mcp_request_forward_async (request, NULL, "tools/list", params, on_listed, search);
  return TRUE;
}

static void
on_called (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  McpRequest *request = MCP_REQUEST (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_request_call_tool_finish (request, outcome, &error);

  /* The name is one of our arguments, so the model has to see what is wrong with it. */
  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS))
    {
      error->domain = MCP_ERROR;
      error->code = MCP_ERROR_INVALID_ARGUMENTS;
    }

  if (result != NULL)
    mcp_request_return_result (request, result);
  else
    mcp_request_return_error (request, error);
}

static gboolean
call_tool (McpRequest *request, gpointer user_data, GError **error)
{
  JsonObject *own = json_node_get_object (mcp_request_get_arguments (request));

  mcp_request_call_tool_async (request, NULL, mcp_request_get_string (request, "name"),
                               mcp_json_object_get (own, "arguments"), NULL, on_called, NULL);
  return TRUE;
}

static void
search_free (gpointer data)
{
  Search *self = data;

  g_clear_pointer (&self->last, catalogue_unref);
  g_free (self);
}

void
tool_search_enable (McpServer *server)
{
  g_autoptr (McpTool) search = mcp_tool_new ("search_tools", SEARCH_DESCRIPTION, SEARCH_SCHEMA);
  g_autoptr (McpTool) call = mcp_tool_new ("call_tool", CALL_DESCRIPTION, CALL_SCHEMA);
  g_autoptr (McpBulkhead) unlimited = mcp_bulkhead_new ("call_tool");
  Search *self = g_new (Search, 1);

  *self = (Search){ server, { MCP_FEATURE (search), MCP_FEATURE (call) } };
  g_object_set_data_full (G_OBJECT (server), "tool-search", self, search_free);
  for (gsize i = 0; i < G_N_ELEMENTS (self->own); i++)
    self->own[i]->pinned = TRUE;

  mcp_tool_set_hints (search, MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_IDEMPOTENT |
                                  MCP_TOOL_HINTS_CLOSED_WORLD);
  mcp_server_add_tool (server, search, search_tools, self, NULL, NULL);

  /* One plugin's slow calls must not take the places of another's. */
  mcp_bulkhead_set_max_concurrency (unlimited, MCP_BULKHEAD_UNLIMITED);
  mcp_bulkhead_set_timeout (unlimited, CALL_SECONDS);
  mcp_tool_set_exact_numbers (call, TRUE);
  mcp_server_add_full (server, MCP_FEATURE (call), NULL, NULL, unlimited, call_tool, NULL, NULL,
                       NULL);

  mcp_server_list_only_pinned_tools (server);
}
