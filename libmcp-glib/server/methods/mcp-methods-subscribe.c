/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"
#include "server/methods/mcp-methods-private.h"
#include "server/state/mcp-task-private.h"
#include "json/mcp-json-writer-private.h"

static McpListener *
get_session_listener (McpRequest *request)
{
  return mcp_session_get_handshake (mcp_request_get_session (request))->listener;
}

/* Whoever may not read a resource may not learn when it changes. */
static gboolean
check_access (McpRequest *request, const char *uri, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autoptr (JsonObject) variables = NULL;
  McpEntry *entry;

  if (call->caller == NULL)
    return TRUE;

  entry = mcp_catalog_find_resource (call->services->catalog, call->peer, uri, &variables);
  return entry == NULL || mcp_reply_sink_check (call->sink, entry->feature, call->params, error);
}

/* Nobody watches a resource before its plugin has loaded, so a change would be missed. */
static gboolean
wait_for_resource (McpRequest *request, const char *uri)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autoptr (JsonObject) variables = NULL;

  return uri != NULL && mcp_loading_is_active (call->services->loading, call->peer) &&
         mcp_catalog_find_resource (call->services->catalog, call->peer, uri, &variables) == NULL &&
         mcp_loading_wait (call->services->loading, request, MCP_WAIT_FEATURE);
}

gboolean
mcp_serve_subscribe (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpListener *listener = get_session_listener (request);

  if (wait_for_resource (request, call->name))
    return TRUE;

  if (!check_access (request, call->name, error) ||
      (listener != NULL && !mcp_listener_add_uri (listener, call->name, call->sink->scopes, error)))
    return FALSE;

  mcp_request_succeed_with (request, "");
  return TRUE;
}

gboolean
mcp_serve_unsubscribe (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);

  /* So that it stays behind a subscription that waits. */
  if (wait_for_resource (request, call->name))
    return TRUE;

  if (get_session_listener (request) != NULL)
    mcp_listener_remove_uri (get_session_listener (request), call->name);

  mcp_request_succeed_with (request, "");
  return TRUE;
}

static McpLists
read_lists (const McpJson *filter, GString *agreed)
{
  static const struct
  {
    const char *key;
    McpLists list;
  } keys[] = {
    { "toolsListChanged", MCP_LISTS_TOOLS },
    { "resourcesListChanged", MCP_LISTS_RESOURCES },
    { "promptsListChanged", MCP_LISTS_PROMPTS },
  };
  McpLists lists = 0;

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (mcp_json_get_boolean (filter, keys[i].key))
      {
        lists |= keys[i].list;
        mcp_json_add_boolean (agreed, keys[i].key, TRUE);
      }

  return lists;
}

static gboolean
add_uri (McpRequest *request, const char *uri, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);

  if (mcp_listener_has_uri (mcp_request_get_listener (request), uri))
    return TRUE;
  if (!check_access (request, uri, error) ||
      !mcp_listener_add_uri (mcp_request_get_listener (request), uri, call->sink->scopes, error))
    return FALSE;

  /* A handler of ::subscription-changed may have closed the session, which ends the stream. */
  if (mcp_request_get_listener (request) == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, "The server is stopping");

  return mcp_request_get_listener (request) != NULL;
}

static gboolean
add_task (McpRequest *request, const char *id, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autofree char *key = mcp_task_make_key (call->caller, id);

  if (!mcp_request_check_tasks (request, error) ||
      !mcp_listener_add_task (mcp_request_get_listener (request), key, error))
    return FALSE;

  mcp_tasks_refresh (call->services->tasks, key);
  return TRUE;
}

static gboolean
read_subjects (McpRequest *request,
               const McpJson *filter,
               const char *key,
               gboolean (*add) (McpRequest *request, const char *subject, GError **error),
               GString *agreed,
               GError **error)
{
  const McpJson *subjects = mcp_json_get (filter, key);

  if (subjects == NULL)
    return TRUE;
  if (subjects->kind != MCP_JSON_ARRAY)
    return mcp_invalid_params (error, "\"%s\" must be an array of strings", key);

  MCP_JSON_FOREACH (subject, subjects)
    {
      if (mcp_json_as_string (subject) == NULL)
        return mcp_invalid_params (error, "\"%s\" must be an array of strings", key);
      if (!add (request, subject->string, error))
        return FALSE;
    }

  mcp_json_add_value (agreed, key, subjects);
  return TRUE;
}

gboolean
mcp_serve_listen (McpRequest *request, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *filter = mcp_json_get (call->params, "notifications");
  g_autoptr (GString) agreed = g_string_new (NULL);
  g_autofree char *id = mcp_invocation_dup_id (call);

  if (!mcp_json_is (filter, MCP_JSON_OBJECT))
    return mcp_invalid_params (error, "subscriptions/listen needs the object \"notifications\"");

  MCP_JSON_FOREACH (uri, mcp_json_get (filter, "resourceSubscriptions"))
    if (wait_for_resource (request, mcp_json_as_string (uri)))
      return TRUE;

  mcp_json_begin_object (agreed, "notifications");
  mcp_request_set_listener (request,
                            mcp_listener_new (call->services->subscriptions, call->peer, call->sink,
                                              id, read_lists (filter, agreed)));
  if (!read_subjects (request, filter, "resourceSubscriptions", add_uri, agreed, error) ||
      !read_subjects (request, filter, "taskIds", add_task, agreed, error))
    return FALSE;

  mcp_json_end_object (agreed);
  mcp_listener_notify (mcp_request_get_listener (request),
                       "notifications/subscriptions/acknowledged", agreed->str);

  return TRUE;
}
