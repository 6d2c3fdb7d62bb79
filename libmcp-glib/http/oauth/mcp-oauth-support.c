/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-support-private.h"

#include "http/oauth/mcp-oauth.h"

static McpClient *
new_client (const char *url, JsonObject *headers, GError **error)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (url, error);
  g_autoptr (GList) names = headers != NULL ? json_object_get_members (headers) : NULL;

  if (endpoint == NULL)
    return NULL;

  for (GList *name = names; name != NULL; name = name->next)
    if (!mcp_http_endpoint_set_header (endpoint, name->data,
                                       json_object_get_string_member (headers, name->data), error))
      return NULL;

  mcp_http_endpoint_enable_oauth (endpoint, TRUE);
  return mcp_http_endpoint_create_client (endpoint);
}

static gboolean
on_authorize (McpOAuth *oauth, const char *url, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_app_info_launch_default_for_uri (url, NULL, &error))
    g_message ("%s", error->message);
  return error == NULL;
}

static void
on_logged_in (GObject *oauth, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (mcp_oauth_login_finish (MCP_OAUTH (oauth), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
log_in (const char *url, GTask *task)
{
  GError *error = NULL;
  McpHttpEndpoint *endpoint = mcp_http_endpoint_new (url, &error);
  McpOAuth *oauth = NULL;

  if (endpoint != NULL)
    {
      g_task_set_task_data (task, endpoint, g_object_unref);
      oauth = mcp_http_endpoint_enable_oauth (endpoint, TRUE);
    }

  if (oauth == NULL || !mcp_oauth_listen_for_redirect (oauth, 0, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  g_signal_connect (oauth, "authorize", G_CALLBACK (on_authorize), NULL);
  mcp_oauth_login_async (oauth, g_task_get_cancellable (task), on_logged_in, g_object_ref (task));
}

const McpHttpSupport *
mcp_http_get_support (void)
{
  static const McpHttpSupport support = { new_client, log_in };

  return &support;
}
