/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The probe is server/discover; any answer but a stateless one
 * leads to initialize. Two kinds of server need more than that: an old one that the probe kills or
 * wedges is started afresh, and a stateless one that was only slow is probed again. */

#include "client/mcp-handshake-private.h"

#include "client/mcp-operation-private.h"

#define MAX_PROBES 3
/* How many probe timeouts initialize may take before the server counts as wedged. */
#define WEDGED_FACTOR 3
#define MIN_WATCH_SECONDS 0.1

struct _McpHandshake
{
  McpConnection *connection;
  const McpClientSettings *settings;
  McpHandshakeFunc func;
  gpointer user_data;

  McpOperation *step;
  McpTimer timer;
  guint probes;
  gboolean probe_unanswered;
  gboolean restarted;
  GError *refusal; /* of initialize, while the probe is tried again */
};

static void probe (McpHandshake *self);
static void initialize (McpHandshake *self, McpRevision revision);

McpHandshake *
mcp_handshake_new (McpConnection *connection, McpHandshakeFunc func, gpointer user_data)
{
  McpHandshake *self = g_new0 (McpHandshake, 1);

  self->connection = connection;
  self->settings = mcp_connection_get_settings (connection);
  self->func = func;
  self->user_data = user_data;
  return self;
}

void
mcp_handshake_free (McpHandshake *self)
{
  g_free (self);
}

gboolean
mcp_handshake_is_running (McpHandshake *self)
{
  return self->step != NULL;
}

gboolean
mcp_handshake_has_lost_probe (McpHandshake *self)
{
  return self->probe_unanswered;
}

static void
start_timer (McpHandshake *self, double seconds, McpTimerFunc func)
{
  mcp_connection_start_timer (self->connection, &self->timer, seconds, func, self);
}

static void
stop_step (McpHandshake *self)
{
  mcp_timer_stop (&self->timer);
  mcp_operation_dismiss (&self->step);
}

void
mcp_handshake_stop (McpHandshake *self)
{
  stop_step (self);
  g_clear_error (&self->refusal);
  self->probes = 0;
  self->probe_unanswered = FALSE;
  self->restarted = FALSE;
}

static void
give_up (McpHandshake *self, const GError *cause, const McpJson *data)
{
  g_autoptr (GError) error = g_error_copy (cause);

  mcp_handshake_stop (self);
  self->func (error, data, self->user_data);
}

static void
give_up_on_revisions (McpHandshake *self, const McpJson *offered)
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
    give_up (mcp_operation_get_data (operation), error, NULL);
}

/* A step has no deadline of its own: the calls that wait for it have theirs. */
static McpOperation *
new_step (McpHandshake *self, const char *method, const McpOperationKind *kind)
{
  McpOperation *operation = mcp_operation_new (self->connection, method, kind, self);

  stop_step (self);
  mcp_operation_set_timeout (operation, 0);
  self->step = mcp_operation_ref (operation);
  return operation;
}

static void
agree (McpHandshake *self, McpRevision revision, const McpJson *result)
{
  mcp_handshake_stop (self);
  mcp_connection_set_revision (self->connection, revision);
  mcp_connection_set_server (self->connection, result);

  if (!mcp_connection_is_stateless (self->connection))
    mcp_connection_send_notification (self->connection, "notifications/initialized", NULL);

  self->func (NULL, NULL, self->user_data);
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
may_fall_back (McpHandshake *self)
{
  return self->settings->wanted_revision == MCP_REVISION_NONE && self->refusal == NULL;
}

static void
fall_back (McpHandshake *self, McpRevision revision, const McpJson *offered)
{
  if (may_fall_back (self))
    initialize (self, revision);
  else if (self->refusal != NULL)
    give_up (self, self->refusal, NULL);
  else
    give_up_on_revisions (self, offered);
}

static void
on_discovered (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  McpHandshake *self = mcp_operation_get_data (operation);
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
  McpHandshake *self = mcp_operation_get_data (operation);
  const McpJson *offered = mcp_json_get (data, "supported");
  McpRevision best = choose_revision (offered);

  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION) &&
      offered != NULL)
    {
      if (mcp_revision_has (best, MCP_HAS_HANDSHAKE))
        fall_back (self, best, offered);
      else if (best != MCP_REVISION_NONE && self->probes < MAX_PROBES)
        probe (self);
      else
        give_up_on_revisions (self, offered);
    }
  else if (is_out_of_reach (error) || self->settings->wanted_revision != MCP_REVISION_NONE ||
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
  McpHandshake *self = user_data;

  if (mcp_connection_is_held (self->connection))
    {
      start_timer (self, self->settings->probe_timeout, on_probe_unanswered);
      return;
    }

  self->probe_unanswered = TRUE;
  fall_back (self, MCP_REVISION_LATEST_HANDSHAKE, NULL);
}

static void
probe (McpHandshake *self)
{
  static const McpOperationKind kind = {
    .on_result = on_discovered,
    .recover = on_probe_failed,
    .ended = on_step_ended,
    .runs_early = TRUE,
    .is_handshake = TRUE,
    .allows_task = TRUE,
  };
  McpOperation *operation = new_step (self, "server/discover", &kind);

  mcp_connection_set_revision (self->connection, MCP_REVISION_LATEST);
  self->probes++;
  if (may_fall_back (self) ||
      (self->refusal != NULL && !mcp_connection_is_connectionless (self->connection)))
    start_timer (self, self->settings->probe_timeout, on_probe_unanswered);
  mcp_operation_start (operation);
}

/* The handshake */

gboolean
mcp_handshake_retry (McpHandshake *self)
{
  McpClientTransport *transport = mcp_connection_get_transport (self->connection);
  McpClientTransportClass *klass = MCP_CLIENT_TRANSPORT_GET_CLASS (transport);
  GMainContext *context =
      mcp_context_queue_get_context (mcp_connection_get_queue (self->connection));
  gboolean restarted;

  if (self->probes == 0 || self->restarted || !may_fall_back (self) || klass->restart == NULL)
    return FALSE;

  self->restarted = TRUE;
  g_main_context_push_thread_default (context);
  restarted = klass->restart (transport);
  g_main_context_pop_thread_default (context);

  if (restarted)
    initialize (self, MCP_REVISION_LATEST_HANDSHAKE);
  return restarted;
}

static void
on_wedged (gpointer user_data)
{
  mcp_handshake_retry (user_data);
}

/* A server that has read nothing has not seen the probe. Starting it afresh would only lose the
 * time that it has had. */
static void
watch_for_wedge (gpointer user_data)
{
  McpHandshake *self = user_data;
  McpClientTransport *transport = mcp_connection_get_transport (self->connection);
  McpClientTransportClass *klass = MCP_CLIENT_TRANSPORT_GET_CLASS (transport);

  if (klass->restart == NULL || self->probes == 0 || self->restarted)
    return;

  if (klass->is_starting (transport))
    start_timer (self, MAX (self->settings->probe_timeout, MIN_WATCH_SECONDS), watch_for_wedge);
  else
    start_timer (self, WEDGED_FACTOR * self->settings->probe_timeout, on_wedged);
}

static void
on_initialized (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  const McpJson *offered = mcp_json_get (result, "protocolVersion");
  McpRevision revision = mcp_revision_from_string (mcp_json_as_string (offered));

  if (mcp_revision_has (revision, MCP_HAS_HANDSHAKE))
    agree (mcp_operation_get_data (operation), revision, result);
  else
    give_up_on_revisions (mcp_operation_get_data (operation), offered);
}

static gboolean
on_initialize_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  McpHandshake *self = mcp_operation_get_data (operation);
  McpRevision best = choose_revision (mcp_json_get (data, "supported"));

  if (is_out_of_reach (error))
    give_up (self, error, data);
  else if (may_fall_back (self) && (self->probe_unanswered || self->probes == 0 ||
                                    mcp_revision_has (best, MCP_HAS_STATELESS)))
    {
      self->refusal = g_error_copy (error);
      probe (self);
    }
  else if (may_fall_back (self) && best != MCP_REVISION_NONE &&
           best < mcp_connection_get_revision (self->connection))
    initialize (self, best);
  else if (!mcp_handshake_retry (self))
    give_up (self, error, data);

  return TRUE;
}

static void
initialize (McpHandshake *self, McpRevision revision)
{
  static const McpOperationKind kind = {
    .on_result = on_initialized,
    .recover = on_initialize_failed,
    .ended = on_step_ended,
    .runs_early = TRUE,
    .is_handshake = TRUE,
    .allows_task = TRUE,
  };
  McpOperation *operation = new_step (self, "initialize", &kind);
  GString *params = mcp_operation_get_params (operation);

  mcp_connection_set_revision (self->connection, revision);
  mcp_json_add_string (params, "protocolVersion", mcp_revision_to_string (revision));
  if (self->settings->capabilities != NULL)
    mcp_json_add_node (params, "capabilities", self->settings->capabilities);
  else
    mcp_json_add_raw (params, "capabilities", "{}");
  mcp_json_add_key (params, "clientInfo");
  mcp_connection_write_info (self->connection, params);

  watch_for_wedge (self);
  mcp_operation_start (operation);
}

void
mcp_handshake_begin (McpHandshake *self, gboolean renews)
{
  McpClientTransport *transport = mcp_connection_get_transport (self->connection);
  g_autoptr (GError) error = NULL;

  transport->max_message_size = self->settings->max_message_size;
  transport->input_timeout = self->settings->input_timeout;

  if (self->settings->wanted_version != NULL &&
      self->settings->wanted_revision == MCP_REVISION_NONE)
    {
      error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED,
                           "This client does not speak the protocol revision \"%s\"",
                           self->settings->wanted_version);
      give_up (self, error, NULL);
    }
  else if (renews)
    initialize (self, mcp_connection_get_revision (self->connection));
  else if (!MCP_CLIENT_TRANSPORT_GET_CLASS (transport)->start (transport, &error))
    give_up (self, error, NULL);
  else if (mcp_revision_has (self->settings->wanted_revision, MCP_HAS_HANDSHAKE))
    initialize (self, self->settings->wanted_revision);
  else if (may_fall_back (self) &&
           mcp_revision_has (self->settings->preferred_revision, MCP_HAS_HANDSHAKE))
    initialize (self, self->settings->preferred_revision);
  else
    probe (self);
}
