/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-route.h"

#include <glib/gi18n-lib.h>

#include "http-encode.h"
#include "http-json.h"

typedef struct
{
  HttpService *service;
  McpTool *tool;
  JsonObject *declaration; /* owns the strings and nodes below */
  const char *method;
  const char *path;
  const char *content_type;
  JsonObject *query;
  JsonObject *headers;
  JsonNode *body;
  int idempotent; /* -1 leaves it to the method */
} Route;

static void
route_free (gpointer data)
{
  Route *self = data;

  g_object_unref (self->tool);
  json_object_unref (self->declaration);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Route, route_free)

static gboolean
set_headers (Route *self, McpUpstreamCall *call, JsonObject *arguments, GError **error)
{
  g_autoptr (GList) names = http_json_list_keys (self->headers);

  for (GList *l = names; l != NULL; l = l->next)
    {
      g_autoptr (GError) cause = NULL;
      g_autofree char *value = http_encode_header (
          self->tool, http_json_get_string (self->headers, l->data), arguments, &cause);

      if (cause != NULL ||
          (value != NULL && !mcp_upstream_call_set_header (call, l->data, value, &cause)))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
    }

  return TRUE;
}

static gboolean
set_body (Route *self, McpUpstreamCall *call, JsonObject *arguments, GError **error)
{
  g_autoptr (GBytes) body = NULL;

  if (self->body != NULL)
    body = http_encode_body (self->tool, self->body, self->content_type, arguments);
  if (body == NULL)
    return TRUE;

  mcp_upstream_call_set_body (call, body);
  return mcp_upstream_call_set_header (call, "Content-Type", self->content_type, error);
}

static gboolean
handle_call (McpRequest *request, gpointer user_data, GError **error)
{
  Route *self = user_data;
  JsonObject *arguments = http_json_as_object (mcp_request_get_arguments (request));
  g_autoptr (McpUpstreamCall) call = NULL;
  g_autofree char *path = NULL;
  g_autofree char *query = NULL;
  g_autofree char *target = NULL;
  g_autofree char *uri = NULL;

  if ((path = http_encode_path (self->tool, self->path, arguments, error)) == NULL ||
      (query = http_encode_query (self->tool, self->query, arguments, error)) == NULL)
    return FALSE;

  target = g_strconcat (path,
                        query[0] == '\0'             ? ""
                        : strchr (path, '?') != NULL ? "&"
                                                     : "?",
                        query, NULL);
  call = http_service_new_call (self->service, self->method, target, error);
  if (call == NULL || !set_body (self, call, arguments, error) ||
      !set_headers (self, call, arguments, error))
    return FALSE;

  if (self->idempotent >= 0)
    mcp_upstream_call_set_idempotent (call, self->idempotent);

  uri = g_strconcat (self->service->base_url, path, NULL);
  http_service_answer (self->service, self->service->api, call, uri, request);
  return TRUE;
}

static int
read_idempotence (McpTool *tool)
{
  g_autoptr (JsonNode) definition = mcp_feature_to_json (MCP_FEATURE (tool));
  JsonObject *annotations = http_json_get_object (http_json_as_object (definition), "annotations");

  if (mcp_tool_get_hints (tool) & (MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_IDEMPOTENT))
    return TRUE;

  return http_json_get_boolean (annotations, "idempotentHint", TRUE) ? -1 : FALSE;
}

static const char *
find_unknown_argument (Route *self)
{
  JsonObject *schema = http_json_as_object (mcp_tool_get_input_schema (self->tool));
  g_autoptr (GList) names = http_json_list_keys (self->query);

  for (GList *l = names; l != NULL; l = l->next)
    {
      const char *argument =
          http_json_get_string (http_json_get_object (self->query, l->data), "argument");

      if (argument != NULL &&
          http_json_get (http_json_get_object (schema, "properties"), argument) == NULL)
        return argument;
    }

  return NULL;
}

/* Finds now what would fail every call. Returns the key at fault. */
static const char *
find_fault (Route *self, GError **error)
{
  g_autoptr (McpUpstreamCall) trial = NULL;
  g_autoptr (GList) names = http_json_list_keys (self->headers);
  g_auto (GStrv) parts = mcp_placeholders_split (self->tool, self->path);
  const char *unknown = find_unknown_argument (self);

  if (self->service->base_url == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("the setting “base_url” is missing"));
      return "path";
    }

  /* With the slash, no value can become a part of the host. */
  if (self->path[0] != '/' || strchr (self->path, '#') != NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("the path must start with “/” and have no “#”"));
      return "path";
    }

  for (guint i = 0; i < g_strv_length (parts); i += 2)
    if (strchr (parts[i], '{') != NULL && strstr (self->path, "{{") == NULL)
      {
        g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                     _ ("a placeholder in “%s” names no argument of the tool"), self->path);
        return "path";
      }

  if (unknown != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("the tool has no argument “%s”"),
                   unknown);
      return "query";
    }

  trial = http_service_new_call (self->service, self->method, "/", error);
  if (trial == NULL)
    return "method";
  if (!mcp_upstream_call_set_header (trial, "Content-Type", self->content_type, error))
    return "content_type";
  for (GList *l = names; l != NULL; l = l->next)
    if (!mcp_upstream_call_set_header (trial, l->data,
                                       http_json_get_string (self->headers, l->data), error))
      return "headers";

  return NULL;
}

gboolean
http_route_add (McpPlugin *plugin,
                HttpService *service,
                McpTool *tool,
                JsonObject *declaration,
                const char **bad_key,
                GError **error)
{
  g_autoptr (Route) self = g_new0 (Route, 1);
  const char *fault;

  *self = (Route){
    .service = service,
    .tool = g_object_ref (tool),
    .declaration = json_object_ref (declaration),
    .method = http_json_get_string (declaration, "method"),
    .path = http_json_get_string (declaration, "path"),
    .content_type = json_object_get_string_member_with_default (declaration, "content_type",
                                                                "application/json"),
    .query = http_json_get_object (declaration, "query"),
    .headers = http_json_get_object (declaration, "headers"),
    .body = http_json_get (declaration, "body"),
    .idempotent = read_idempotence (tool),
  };

  fault = find_fault (self, error);
  if (bad_key != NULL)
    *bad_key = fault;

  return fault == NULL && mcp_plugin_add_tool (plugin, tool, handle_call, g_steal_pointer (&self),
                                               route_free, error);
}
