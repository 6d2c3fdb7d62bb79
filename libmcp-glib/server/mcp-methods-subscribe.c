/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-session-private.h"

/* Whoever may not read a resource may not learn when it changes. */
static gboolean
check_access (McpRequest *request, const char *uri, GError **error)
{
  g_autoptr (JsonObject) variables = NULL;
  McpEntry *entry;

  if (request->caller == NULL)
    return TRUE;

  entry = mcp_catalog_find_resource (&request->server->catalog, request->peer, uri, &variables);
  return entry == NULL ||
         mcp_reply_sink_check (request->sink, entry->feature, request->params, error);
}

gboolean
mcp_serve_subscribe (McpRequest *request, GError **error)
{
  McpListener *listener = request->session->listener;

  if (!check_access (request, request->name, error) ||
      (listener != NULL &&
       !mcp_listener_add_uri (listener, request->name, request->sink->scopes, error)))
    return FALSE;

  mcp_request_succeed_with (request, "");
  return TRUE;
}

gboolean
mcp_serve_unsubscribe (McpRequest *request, GError **error)
{
  if (request->session->listener != NULL)
    mcp_listener_remove_uri (request->session->listener, request->name);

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
        mcp_member_write (agreed, keys[i].key, "true");
      }

  return lists;
}

static gboolean
add_uri (McpRequest *request, const char *uri, GError **error)
{
  if (mcp_listener_has_uri (request->listener, uri))
    return TRUE;
  if (!check_access (request, uri, error) ||
      !mcp_listener_add_uri (request->listener, uri, request->sink->scopes, error))
    return FALSE;

  /* A handler of ::subscription-changed may have closed the session, which ends the stream. */
  if (request->listener == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, "The server is stopping");

  return request->listener != NULL;
}

static gboolean
add_task (McpRequest *request, const char *id, GError **error)
{
  g_autofree char *key = mcp_task_make_key (request->caller, id);

  if (!mcp_request_check_tasks (request, error) ||
      !mcp_listener_add_task (request->listener, key, error))
    return FALSE;

  mcp_tasks_refresh (request->server, key);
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

  mcp_member_write (agreed, key, "");
  mcp_json_write (agreed, subjects);
  return TRUE;
}

gboolean
mcp_serve_listen (McpRequest *request, GError **error)
{
  const McpJson *filter = mcp_json_get (request->params, "notifications");
  g_autoptr (GString) agreed = g_string_new ("\"notifications\":{");

  if (!mcp_json_is (filter, MCP_JSON_OBJECT))
    return mcp_invalid_params (error, "subscriptions/listen needs the object \"notifications\"");

  request->listener = mcp_listener_new (request->server, request->peer, request->sink, request,
                                        read_lists (filter, agreed));
  if (!read_subjects (request, filter, "resourceSubscriptions", add_uri, agreed, error) ||
      !read_subjects (request, filter, "taskIds", add_task, agreed, error))
    return FALSE;

  MCP_JSON_APPEND (agreed, "}");
  mcp_listener_notify (request->listener, "notifications/subscriptions/acknowledged", agreed->str);
  return TRUE;
}
