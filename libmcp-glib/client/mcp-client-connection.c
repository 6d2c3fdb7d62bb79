/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Opening and closing the connection.
 *
 * Opening finds the server's era. The probe is server/discover; any answer but a stateless one
 * leads to initialize. Two kinds of server need more than that: an old one that the probe kills or
 * wedges is started afresh, and a stateless one that was only slow is probed again. */

#include "client/mcp-client-private.h"

#define MAX_PROBES 3
/* How many probe timeouts initialize may take before the server counts as wedged. */
#define WEDGED_FACTOR 3
#define MIN_WATCH_SECONDS 0.1

static void probe (McpClient *self);
static void initialize (McpClient *self, McpRevision revision);

static void
start_timer (McpClient *self, double seconds, McpTimerFunc func)
{
  mcp_timer_start (&self->opening.timer, self->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);
}

static void
stop_step (McpClient *self)
{
  mcp_timer_stop (&self->opening.timer);
  mcp_operation_dismiss (&self->opening.operation);
}

void
mcp_client_stop_opening (McpClient *self)
{
  stop_step (self);
  g_clear_error (&self->opening.refusal);
  self->opening = (McpOpening){ 0 };
}

static void
give_up (McpClient *self, const GError *cause, const McpJson *data)
{
  g_autoptr (GError) error = g_error_copy (cause);
  g_autoptr (GPtrArray) operations = NULL;

  mcp_client_stop_opening (self);
  self->state = MCP_CLIENT_IDLE;

  operations = mcp_client_dup_operations (self);
  for (guint i = 0; i < operations->len; i++)
    if (((McpOperation *) operations->pdata[i])->state == MCP_OPERATION_WAITING)
      mcp_operation_fail (operations->pdata[i], error, data);

  if (!mcp_client_is_connectionless (self))
    mcp_client_shut_down (self, error, FALSE);
}

static void
give_up_on_revisions (McpClient *self, const McpJson *offered)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  mcp_json_write (text, offered);
  error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED,
                       "The server offers no protocol revision that this client speaks: %.200s",
                       text->str);
  give_up (self, error, NULL);
}

static void
on_step_ended (McpOperation *operation, const GError *error)
{
  if (error != NULL)
    give_up (operation->client, error, NULL);
}

/* A step has no deadline of its own: the calls that wait for it have theirs. */
static McpOperation *
new_step (McpClient *self, const char *method, McpResultFunc on_result, McpRecoverFunc recover)
{
  McpOperation *operation = mcp_operation_new (self, method, on_result);

  stop_step (self);
  operation->runs_early = TRUE;
  operation->is_handshake = TRUE;
  operation->allow_task = TRUE;
  operation->recover = recover;
  operation->ended = on_step_ended;
  mcp_operation_set_timeout (operation, 0);
  self->opening.operation = mcp_operation_ref (operation);
  return operation;
}

void
mcp_client_finish_opening (McpClient *self)
{
  g_autoptr (GPtrArray) operations = NULL;

  if (self->state != MCP_CLIENT_OPENING)
    return;

  mcp_client_stop_opening (self);
  self->state = MCP_CLIENT_OPEN;
  operations = mcp_client_dup_operations (self);
  if (self->sessions++ > 0)
    mcp_client_renew_subscriptions (self);

  for (guint i = 0; i < operations->len; i++)
    if (((McpOperation *) operations->pdata[i])->state == MCP_OPERATION_WAITING)
      mcp_operation_resume (operations->pdata[i]);
}

static void
agree (McpClient *self, McpRevision revision, const McpJson *result)
{
  mcp_client_stop_opening (self);
  self->revision = revision;
  self->session_log_level = MCP_LOG_LEVEL_NONE;
  g_clear_pointer (&self->server, json_node_unref);
  self->server = mcp_json_to_node (result);

  if (!mcp_client_is_stateless (self))
    mcp_client_send_notice (self, "notifications/initialized", NULL);

  /* No call may change a list before we would hear of it. */
  if (mcp_client_watch (self))
    start_timer (self, self->probe_timeout, (McpTimerFunc) mcp_client_finish_opening);
  else
    mcp_client_finish_opening (self);
}

static McpRevision
choose_revision (const McpJson *offered)
{
  McpRevision best = MCP_REVISION_NONE;

  MCP_JSON_FOREACH (name, offered)
    best = MAX (best, mcp_revision_from_string (mcp_json_as_string (name)));
  return best;
}

static gboolean
is_out_of_reach (const GError *error)
{
  return g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE) ||
         g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED);
}

/* The probe */

static gboolean
may_fall_back (McpClient *self)
{
  return self->wanted_revision == MCP_REVISION_NONE && self->opening.refusal == NULL;
}

static void
fall_back (McpClient *self, McpRevision revision, const McpJson *offered)
{
  if (may_fall_back (self))
    initialize (self, revision);
  else if (self->opening.refusal != NULL)
    give_up (self, self->opening.refusal, NULL);
  else
    give_up_on_revisions (self, offered);
}

static void
on_discovered (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  McpClient *self = operation->client;
  const McpJson *offered = mcp_json_get (result, "supportedVersions");
  McpRevision best = choose_revision (offered);

  if (mcp_revision_has (best, MCP_HAS_STATELESS))
    agree (self, best, result);
  else if (best != MCP_REVISION_NONE)
    fall_back (self, best, offered);
  else if (offered == NULL) /* some old servers answer anything with {} */
    fall_back (self, MCP_REVISION_LATEST_HANDSHAKE, NULL);
  else
    give_up_on_revisions (self, offered);
}

static gboolean
on_probe_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  McpClient *self = operation->client;
  const McpJson *offered = mcp_json_get (data, "supported");
  McpRevision best = choose_revision (offered);

  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION) &&
      offered != NULL)
    {
      if (mcp_revision_has (best, MCP_HAS_HANDSHAKE))
        fall_back (self, best, offered);
      else if (best != MCP_REVISION_NONE && self->opening.probes < MAX_PROBES)
        probe (self);
      else
        give_up_on_revisions (self, offered);
    }
  else if (is_out_of_reach (error) || self->wanted_revision != MCP_REVISION_NONE ||
           g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY))
    give_up (self, error, data);
  else
    fall_back (self, MCP_REVISION_LATEST_HANDSHAKE, NULL);

  return TRUE;
}

/* The probe is dropped and not cancelled: an old server has seen enough that it did not expect. */
static void
on_probe_unanswered (gpointer user_data)
{
  McpClient *self = user_data;

  if (self->held)
    {
      start_timer (self, self->probe_timeout, on_probe_unanswered);
      return;
    }

  self->opening.probe_unanswered = TRUE;
  fall_back (self, MCP_REVISION_LATEST_HANDSHAKE, NULL);
}

static void
probe (McpClient *self)
{
  McpOperation *operation = new_step (self, "server/discover", on_discovered, on_probe_failed);

  self->revision = MCP_REVISION_LATEST;
  self->opening.probes++;
  if (may_fall_back (self) ||
      (self->opening.refusal != NULL && !mcp_client_is_connectionless (self)))
    start_timer (self, self->probe_timeout, on_probe_unanswered);
  mcp_operation_start (operation);
}

/* The handshake */

gboolean
mcp_client_retry_opening (McpClient *self)
{
  McpClientTransportClass *transport = MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport);
  GMainContext *context = mcp_context_queue_get_context (self->queue);
  gboolean restarted;

  if (self->opening.probes == 0 || self->opening.restarted || !may_fall_back (self) ||
      transport->restart == NULL)
    return FALSE;

  self->opening.restarted = TRUE;
  g_main_context_push_thread_default (context);
  restarted = transport->restart (self->transport);
  g_main_context_pop_thread_default (context);

  if (restarted)
    initialize (self, MCP_REVISION_LATEST_HANDSHAKE);
  return restarted;
}

static void
on_wedged (gpointer user_data)
{
  mcp_client_retry_opening (user_data);
}

/* A server that has read nothing has not seen the probe. Starting it afresh would only lose the
 * time that it has had. */
static void
watch_for_wedge (gpointer user_data)
{
  McpClient *self = user_data;
  McpClientTransportClass *transport = MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport);

  if (transport->restart == NULL || self->opening.probes == 0 || self->opening.restarted)
    return;

  if (transport->is_starting (self->transport))
    start_timer (self, MAX (self->probe_timeout, MIN_WATCH_SECONDS), watch_for_wedge);
  else
    start_timer (self, WEDGED_FACTOR * self->probe_timeout, on_wedged);
}

static void
on_initialized (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  const McpJson *offered = mcp_json_get (result, "protocolVersion");
  McpRevision revision = mcp_revision_from_string (mcp_json_as_string (offered));

  if (mcp_revision_has (revision, MCP_HAS_HANDSHAKE))
    agree (operation->client, revision, result);
  else
    give_up_on_revisions (operation->client, offered);
}

static gboolean
on_initialize_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  McpClient *self = operation->client;
  McpRevision best = choose_revision (mcp_json_get (data, "supported"));

  if (is_out_of_reach (error))
    give_up (self, error, data);
  else if (may_fall_back (self) && (self->opening.probe_unanswered || self->opening.probes == 0 ||
                                    mcp_revision_has (best, MCP_HAS_STATELESS)))
    {
      self->opening.refusal = g_error_copy (error);
      probe (self);
    }
  else if (may_fall_back (self) && best != MCP_REVISION_NONE && best < self->revision)
    initialize (self, best);
  else if (!mcp_client_retry_opening (self))
    give_up (self, error, data);

  return TRUE;
}

static void
initialize (McpClient *self, McpRevision revision)
{
  McpOperation *operation = new_step (self, "initialize", on_initialized, on_initialize_failed);
  GString *params = operation->params;

  self->revision = revision;
  mcp_json_add_string (params, "protocolVersion", mcp_revision_to_string (revision));
  if (self->capabilities != NULL)
    mcp_json_add_node (params, "capabilities", self->capabilities);
  else
    mcp_json_add_raw (params, "capabilities", "{}");
  mcp_json_add_key (params, "clientInfo");
  mcp_client_write_info (self, params);

  watch_for_wedge (self);
  mcp_operation_start (operation);
}

void
mcp_client_begin_opening (McpClient *self)
{
  g_autoptr (GError) error = NULL;

  self->state = MCP_CLIENT_OPENING;
  self->transport->max_message_size = self->max_message_size;
  self->transport->input_timeout = self->input_timeout;

  if (self->wanted_version != NULL && self->wanted_revision == MCP_REVISION_NONE)
    {
      error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED,
                           "This client does not speak the protocol revision \"%s\"",
                           self->wanted_version);
      give_up (self, error, NULL);
    }
  else if (self->sessions > 0)
    initialize (self, self->revision);
  else if (!MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->start (self->transport, &error))
    give_up (self, error, NULL);
  else if (mcp_revision_has (self->wanted_revision, MCP_HAS_HANDSHAKE))
    initialize (self, self->wanted_revision);
  else if (may_fall_back (self) && mcp_revision_has (self->preferred_revision, MCP_HAS_HANDSHAKE))
    initialize (self, self->preferred_revision);
  else
    probe (self);
}

/* A child that is slow to start gets there in the end, but an exchange that hangs never does: the
 * next call had better begin anew. */
void
mcp_client_reconsider_opening (McpClient *self)
{
  if (self->state != MCP_CLIENT_OPENING || self->opening.operation == NULL ||
      !mcp_client_is_connectionless (self))
    return;

  for (GList *l = self->operations.head; l != NULL; l = l->next)
    if (((McpOperation *) l->data)->state == MCP_OPERATION_WAITING)
      return;

  self->state = MCP_CLIENT_IDLE;
  mcp_client_stop_opening (self);
}

void
mcp_client_await_opening (McpOperation *operation)
{
  mcp_operation_succeed (operation, NULL, NULL);
}

static void
return_closed (gpointer task)
{
  g_task_return_boolean (task, TRUE);
}

void
mcp_client_on_closed (gpointer client)
{
  McpClient *self = client;

  self->state = MCP_CLIENT_CLOSED;
  while (self->close_tasks->len > 0)
    mcp_context_queue_post (self->queue, return_closed,
                            g_ptr_array_steal_index (self->close_tasks, 0), g_object_unref);
}

void
mcp_client_shut_down (McpClient *self, const GError *error, gboolean now)
{
  g_autoptr (GPtrArray) operations = NULL;

  if (self->state == MCP_CLIENT_CLOSED || (self->state == MCP_CLIENT_CLOSING && !now))
    return;

  if (self->state != MCP_CLIENT_CLOSING)
    {
      self->state = MCP_CLIENT_CLOSING;
      self->close_error = error != NULL
                              ? g_error_copy (error)
                              : g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED,
                                                     "The client is closed");

      mcp_client_stop_opening (self);
      mcp_client_withdraw_requests (self, TRUE);
      operations = mcp_client_dup_operations (self);
      for (guint i = 0; i < operations->len; i++)
        mcp_operation_fail (operations->pdata[i], self->close_error, NULL);
      mcp_client_drop_subscriptions (self);

      mcp_client_emit (self, MCP_CLIENT_SIGNAL_CLOSED, error);
    }

  MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->close (self->transport, now);
}
