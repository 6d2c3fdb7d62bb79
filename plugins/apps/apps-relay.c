/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "apps-relay.h"

/* After a question the handler runs again, perhaps for a new request. The application's call stays
 * open meanwhile, and is found in the data of the host by a token that the request has saved. */
#define TOKEN_KEY "relay"
#define PARKED_KEY "apps-parked"

typedef struct
{
  McpHost *host;
  char *token;
  GCancellable *cancellable;
  McpRequest *request; /* NULL while it waits for the user */
  GSource *watch;      /* on the cancellable of that */
  GQueue inquiries;    /* without an answer */
  guint n_answered;
} Relay;

static GHashTable *
get_parked (McpHost *host)
{
  if (g_object_get_data (G_OBJECT (host), PARKED_KEY) == NULL)
    g_object_set_data_full (G_OBJECT (host), PARKED_KEY, g_hash_table_new (g_str_hash, g_str_equal),
                            (GDestroyNotify) g_hash_table_unref);

  return g_object_get_data (G_OBJECT (host), PARKED_KEY);
}

static gboolean
on_cancelled (GCancellable *theirs, gpointer ours)
{
  g_cancellable_cancel (ours);
  return G_SOURCE_REMOVE;
}

static void
attach (Relay *self, McpRequest *request)
{
  self->request = g_object_ref (request);
  self->watch = g_cancellable_source_new (mcp_request_get_cancellable (request));
  g_source_set_callback (self->watch, G_SOURCE_FUNC (on_cancelled), self->cancellable, NULL);
  g_source_attach (self->watch, g_main_context_get_thread_default ());
}

static McpRequest *
detach (Relay *self)
{
  if (self->watch != NULL)
    g_source_destroy (self->watch);
  g_clear_pointer (&self->watch, g_source_unref);
  return g_steal_pointer (&self->request);
}

static void
park (Relay *self, const GError *input_required)
{
  g_autoptr (McpRequest) request = detach (self);
  g_autoptr (JsonNode) token = json_node_init_string (json_node_alloc (), self->token);

  g_hash_table_insert (get_parked (self->host), self->token, self);
  mcp_request_save (request, TOKEN_KEY, token);
  mcp_request_return_error (request, input_required);
}

static void
pass_questions (Relay *self)
{
  while (self->request != NULL && self->inquiries.length > 0)
    {
      g_autofree char *key = g_strdup_printf ("question-%u", self->n_answered);
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonNode) answer = mcp_request_ask (
          self->request, key, mcp_inquiry_get_question (self->inquiries.head->data), &error);
      g_autoptr (McpInquiry) inquiry = NULL;

      if (g_error_matches (error, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED))
        {
          park (self, error);
          return;
        }

      inquiry = g_queue_pop_head (&self->inquiries);
      self->n_answered++;
      if (answer != NULL)
        mcp_inquiry_answer (inquiry, answer);
      else
        mcp_inquiry_fail (inquiry, error->message);
    }
}

static gboolean
on_question (McpCall *call, McpInquiry *inquiry, Relay *self)
{
  g_queue_push_tail (&self->inquiries, g_object_ref (inquiry));
  pass_questions (self);
  return TRUE;
}

static void
on_progress (McpCall *call, double progress, double total, const char *message, Relay *self)
{
  if (self->request != NULL)
    mcp_request_report_progress (self->request, progress, total, message);
}

static void
on_called (GObject *host, GAsyncResult *outcome, gpointer user_data)
{
  g_autofree Relay *self = user_data;
  g_autoptr (McpRequest) request = detach (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_host_call_tool_finish (self->host, outcome, &error);

  if (error != NULL && error->domain == MCP_CLIENT_ERROR)
    {
      error->code =
          error->code == MCP_CLIENT_ERROR_TIMEOUT ? MCP_ERROR_TIMEOUT : MCP_ERROR_UPSTREAM_ERROR;
      error->domain = MCP_ERROR;
    }

  if (request != NULL && result != NULL)
    mcp_request_return_result (request, result);
  else if (request != NULL)
    mcp_request_return_error (request, error);

  g_hash_table_remove (get_parked (self->host), self->token);
  g_queue_clear_full (&self->inquiries, g_object_unref);
  g_object_unref (self->cancellable);
  g_free (self->token);
}

static gboolean
resume (McpHost *host, const char *token, McpRequest *request, GError **error)
{
  Relay *self;

  if (!g_hash_table_steal_extended (get_parked (host), token, NULL, (gpointer *) &self))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                           "The application no longer waits for this answer");
      return FALSE;
    }

  attach (self, request);
  pass_questions (self);
  return TRUE;
}

gboolean
relay_call (McpHost *host, const char *name, McpRequest *request, GError **error)
{
  g_autoptr (JsonNode) token = mcp_request_dup_saved (request, TOKEN_KEY);
  g_autofree char *text = mcp_request_dup_arguments_text (request);
  g_autoptr (JsonNode) arguments = NULL;
  g_autoptr (JsonNode) capabilities = NULL;
  g_autoptr (McpCall) call = NULL;
  Relay *self;

  if (token != NULL)
    return resume (host, json_node_get_string (token), request, error);

  arguments = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, error);
  if (arguments == NULL)
    return FALSE;

  self = g_new (Relay, 1);
  *self = (Relay){ host, g_uuid_string_random (), g_cancellable_new () };
  attach (self, request);

  call = mcp_call_new ();
  capabilities = mcp_request_dup_client_capabilities (request);
  mcp_call_set_capabilities (call, capabilities);
  mcp_call_set_timeout (call, mcp_request_get_time_left (request));
  g_signal_connect (call, "question", G_CALLBACK (on_question), self);
  g_signal_connect (call, "progress", G_CALLBACK (on_progress), self);
  mcp_host_call_tool_async (host, name, arguments, call, self->cancellable, on_called, self);
  return TRUE;
}
