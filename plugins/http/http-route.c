/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The way of a call: write the request, send it, answer. A long request is written, and a long
 * response is read, by a worker; for a short one that would cost more than the work. */

#include "config.h"

#include "http-route.h"

#include "http-headers.h"
#include "http-reply.h"

#define MAX_BYTES_ON_LOOP 32768
#define EXCERPT_CHARACTERS 2000

typedef struct
{
  HttpService *service;
  McpTool *tool;
  HttpTemplate *template;
  int idempotent; /* -1 leaves it to the method */
} Route;

typedef void (*StepFunc) (gpointer call);

typedef struct
{
  Route *route;
  McpRequest *request;
  McpUpstreamCall *call;
  char *url; /* with the secrets of the settings */
  GError *error;
  StepFunc work; /* what a worker is doing for it, */
  StepFunc next; /* and what follows on the loop */
} Call;

static void
route_clear (gpointer data)
{
  Route *self = data;

  http_template_free (self->template);
  g_object_unref (self->tool);
  http_service_unref (self->service);
}

static void
route_unref (gpointer data)
{
  g_rc_box_release_full (data, route_clear);
}

static void
call_free (gpointer data)
{
  Call *self = data;

  g_clear_error (&self->error);
  g_clear_object (&self->call);
  g_object_unref (self->request);
  route_unref (self->route);
  g_free (self->url);
  g_free (self);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Call *self = task_data;

  self->work (self);
  g_task_return_boolean (task, TRUE);
}

static void
on_worked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Call *self = user_data;

  self->next (self);
}

/* Calls @work, which handles @size bytes, and then @next on this thread. */
static void
run_step (Call *self, gsize size, StepFunc work, StepFunc next)
{
  g_autoptr (GTask) task = NULL;

  if (size <= MAX_BYTES_ON_LOOP)
    {
      work (self);
      next (self);
      return;
    }

  self->work = work;
  self->next = next;
  task = g_task_new (NULL, NULL, on_worked, self);
  g_task_set_source_tag (task, run_step);
  g_task_set_task_data (task, self, NULL);
  workers_run (self->route->service->workers, task, work_in_thread);
}

static void
add_excerpt (Call *self, const HttpSecrets *secrets)
{
  g_autoptr (JsonNode) json = NULL;
  g_autoptr (GString) text = http_reply_dup_text (self->call, secrets, 0, &json);
  g_autoptr (JsonNode) body = NULL;

  if (text == NULL)
    return;

  if (g_utf8_strlen (text->str, text->len) > EXCERPT_CHARACTERS)
    {
      g_string_truncate (text,
                         g_utf8_offset_to_pointer (text->str, EXCERPT_CHARACTERS) - text->str);
      g_string_append (text, "…");
    }

  body = json_node_init_string (json_node_alloc (), text->str);
  mcp_request_set_failure_detail (self->request, "body", body);
}

static void
return_failure (Call *self, const HttpSecrets *secrets)
{
  guint status = mcp_upstream_call_get_status (self->call);
  g_autoptr (GString) message = g_string_new (self->error->message);
  g_autoptr (GError) error = NULL;

  if (status != 0)
    add_excerpt (self, secrets);

  if (self->route->template->destination == HTTP_DESTINATION_OTHER &&
      (status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN))
    g_string_append (message, " This operation has a server of its own, which gets no credentials "
                              "until the user lists it in the setting \"servers\".");

  /* The address of a redirect may repeat the query. */
  http_secrets_redact (secrets, message);
  error = g_error_new_literal (self->error->domain, self->error->code, message->str);
  mcp_request_return_error (self->request, error);
}

static void
add_body (Call *self, const HttpSecrets *secrets, McpResult *result)
{
  HttpService *service = self->route->service;
  gsize page_bytes = service->settings->page_bytes ?: G_MAXSIZE;
  /* An output schema is a promise of structured content. */
  gsize max_json = mcp_tool_get_output_schema (self->route->tool) != NULL ? G_MAXSIZE : page_bytes;
  g_autoptr (JsonNode) json = NULL;
  g_autoptr (GString) text = http_reply_dup_text (self->call, secrets, max_json, &json);

  if (text == NULL)
    {
      g_autofree char *uri = g_strndup (self->url, strcspn (self->url, "?"));
      g_autoptr (McpContent) content = http_reply_dup_content (self->call, uri);

      mcp_result_add (result, content);
    }
  else if (text->len > page_bytes)
    {
      g_autoptr (GBytes) whole = g_bytes_new (text->str, text->len);

      http_pages_add_first (service->pages, whole, mcp_request_get_caller (self->request),
                            service->reader, result);
    }
  else
    mcp_result_add_text (result, text->str);

  if (json != NULL)
    mcp_result_set_structured (result, json);
}

static void
return_response (Call *self, const HttpSecrets *secrets)
{
  const Route *route = self->route;
  gboolean has_body = g_bytes_get_size (mcp_upstream_call_get_response_body (self->call)) > 0;
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (JsonObject) headers =
      http_headers_select (mcp_upstream_call_get_response_headers (self->call),
                           route->service->settings->reply_headers, secrets);

  if (has_body)
    add_body (self, secrets, result);

  if (!has_body || json_object_get_size (headers) > 0)
    {
      g_autoptr (JsonNode) meta = json_node_init_object (json_node_alloc (), headers);
      g_autoptr (GString) note = g_string_new (NULL);

      g_string_printf (note, "HTTP status %u%s.", mcp_upstream_call_get_status (self->call),
                       has_body ? "" : ", with no content");
      http_headers_describe (headers, route->template, route->tool, self->url, note);
      mcp_result_add_text (result, note->str);
      if (json_object_get_size (headers) > 0)
        mcp_result_set_meta_member (result, "mcp-glib/headers", meta);
    }

  mcp_request_return_result (self->request, result);
}

static void
answer (gpointer data)
{
  Call *self = data;
  const HttpSettings *settings = self->route->service->settings;
  g_autoptr (HttpSecrets) with_token = NULL;
  const char *token = NULL;

  if (settings->has_oauth)
    token = soup_message_headers_get_one (mcp_upstream_call_get_request_headers (self->call),
                                          "Authorization");
  if (token != NULL)
    {
      with_token = http_secrets_copy (settings->secrets);
      http_secrets_add (with_token, "Authorization", token);
    }

  if (self->error != NULL)
    return_failure (self, with_token ?: settings->secrets);
  else
    return_response (self, with_token ?: settings->secrets);
}

static void
on_sent (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Call *self = user_data;
  GBytes *body;

  mcp_upstream_send_finish (MCP_UPSTREAM (source), result, &self->error);
  body = mcp_upstream_call_get_response_body (self->call);
  run_step (self, body != NULL ? g_bytes_get_size (body) : 0, answer, call_free);
}

static void
send_request (gpointer data)
{
  Call *self = data;
  const Route *route = self->route;

  if (self->call == NULL)
    {
      mcp_request_return_error (self->request, self->error);
      call_free (self);
      return;
    }

  if (route->idempotent >= 0)
    mcp_upstream_call_set_idempotent (self->call, route->idempotent);
  mcp_upstream_call_set_request (self->call, self->request);
  mcp_upstream_send_async (route->service->upstreams[route->template->destination], self->call,
                           mcp_request_get_cancellable (self->request), on_sent, self);
}

static void
write_request (gpointer data)
{
  Call *self = data;
  const Route *route = self->route;
  JsonObject *arguments = mcp_json_node_get_object (mcp_request_get_arguments (self->request));

  self->call = http_template_fill (route->template, route->service->settings, route->tool,
                                   arguments, &self->url, &self->error);
}

static gboolean
handle_call (McpRequest *request, gpointer user_data, GError **error)
{
  g_autofree char *arguments = mcp_request_dup_arguments_text (request);
  Call *self = g_new0 (Call, 1);

  self->route = g_rc_box_acquire (user_data);
  self->request = g_object_ref (request);
  run_step (self, strnlen (arguments, MAX_BYTES_ON_LOOP + 1), write_request, send_request);
  return TRUE;
}

static int
read_idempotence (McpTool *tool)
{
  g_autoptr (JsonNode) definition = NULL;
  JsonObject *annotations;

  if (mcp_tool_get_hints (tool) & (MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_IDEMPOTENT))
    return TRUE;

  definition = mcp_feature_to_json (MCP_FEATURE (tool));
  annotations = mcp_json_object_get_object (mcp_json_node_get_object (definition), "annotations");
  return mcp_json_object_get_boolean (annotations, "idempotentHint", TRUE) ? -1 : FALSE;
}

gboolean
http_route_add (McpPlugin *plugin,
                HttpService *service,
                McpTool *tool,
                HttpTemplate *template,
                GError **error)
{
  Route *self = g_rc_box_new0 (Route);

  *self =
      (Route){ http_service_ref (service), g_object_ref (tool), template, read_idempotence (tool) };
  mcp_tool_set_exact_numbers (tool, TRUE);
  return mcp_plugin_add_tool (plugin, tool, handle_call, self, route_unref, error);
}
