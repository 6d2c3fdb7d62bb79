/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-call-private.h"

#include "client/mcp-inquiry.h"

/**
 * McpCall:
 *
 * The optional companion of one call by a [class@Client].
 *
 * It carries the settings of the call in, emits its progress, log messages and questions while it
 * runs, and afterwards has the details that a `GError` cannot hold. Set it up and connect to its
 * signals before the call starts. It can be used again for a later call.
 */
struct _McpCall
{
  GObject parent_instance;

  McpCallSettings settings;
  double elapsed;
  double limit;
  JsonNode *error_data;
};

G_DEFINE_FINAL_TYPE (McpCall, mcp_call, G_TYPE_OBJECT)

typedef enum
{
  PROP_TIMEOUT = 1,
  PROP_STALL_TIMEOUT,
  PROP_LOG_LEVEL,
  PROP_META,
  PROP_CAPABILITIES,
  PROP_ALLOW_TASK,
} McpCallProperty;

static GParamSpec *properties[PROP_ALLOW_TASK + 1];
guint mcp_call_signals[MCP_CALL_N_SIGNALS];

static void
replace_node (JsonNode **location, JsonNode *node)
{
  g_autoptr (JsonNode) old = *location;

  *location = node != NULL ? json_node_ref (node) : NULL;
}

static void
mcp_call_finalize (GObject *object)
{
  McpCall *self = MCP_CALL (object);

  g_clear_pointer (&self->settings.meta, json_node_unref);
  g_clear_pointer (&self->settings.capabilities, json_node_unref);
  g_clear_pointer (&self->error_data, json_node_unref);

  G_OBJECT_CLASS (mcp_call_parent_class)->finalize (object);
}

static void
mcp_call_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpCall *self = MCP_CALL (object);

  switch ((McpCallProperty) id)
    {
    case PROP_TIMEOUT:
      g_value_set_double (value, self->settings.timeout);
      break;
    case PROP_STALL_TIMEOUT:
      g_value_set_double (value, self->settings.stall_timeout);
      break;
    case PROP_LOG_LEVEL:
      g_value_set_enum (value, self->settings.log_level);
      break;
    case PROP_META:
      g_value_set_boxed (value, self->settings.meta);
      break;
    case PROP_CAPABILITIES:
      g_value_set_boxed (value, self->settings.capabilities);
      break;
    case PROP_ALLOW_TASK:
      g_value_set_boolean (value, self->settings.allow_task);
      break;
    }
}

static void
mcp_call_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpCall *self = MCP_CALL (object);

  switch ((McpCallProperty) id)
    {
    case PROP_TIMEOUT:
      self->settings.timeout = g_value_get_double (value);
      break;
    case PROP_STALL_TIMEOUT:
      self->settings.stall_timeout = g_value_get_double (value);
      break;
    case PROP_LOG_LEVEL:
      self->settings.log_level = g_value_get_enum (value);
      break;
    case PROP_META:
      replace_node (&self->settings.meta, g_value_get_boxed (value));
      break;
    case PROP_CAPABILITIES:
      replace_node (&self->settings.capabilities, g_value_get_boxed (value));
      break;
    case PROP_ALLOW_TASK:
      self->settings.allow_task = g_value_get_boolean (value);
      break;
    }
}

static void
mcp_call_class_init (McpCallClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = mcp_call_finalize;
  object_class->get_property = mcp_call_get_property;
  object_class->set_property = mcp_call_set_property;

  /**
   * McpCall:timeout:
   *
   * The seconds that the call may take, or 0 for the timeout of the tool or the client.
   *
   * They include starting the server, but not the time for which a question is open.
   */
  properties[PROP_TIMEOUT] = g_param_spec_double ("timeout", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * McpCall:stall-timeout:
   *
   * The seconds that may pass without progress, or 0 for [property@Client:stall-timeout].
   */
  properties[PROP_STALL_TIMEOUT] =
      g_param_spec_double ("stall-timeout", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * McpCall:log-level:
   *
   * Replaces [property@Client:log-level] for this call, unless it is %MCP_LOG_LEVEL_NONE.
   */
  properties[PROP_LOG_LEVEL] =
      g_param_spec_enum ("log-level", NULL, NULL, MCP_TYPE_LOG_LEVEL, MCP_LOG_LEVEL_NONE, flags);

  /**
   * McpCall:meta:
   *
   * An object whose members go into `_meta` of the request, such as `traceparent`.
   *
   * Members that the client writes itself are left out, so a proxy can pass on what it received.
   */
  properties[PROP_META] = g_param_spec_boxed ("meta", NULL, NULL, JSON_TYPE_NODE, flags);

  /**
   * McpCall:capabilities:
   *
   * Replaces [property@Client:capabilities] for this call, if the server is stateless.
   */
  properties[PROP_CAPABILITIES] =
      g_param_spec_boxed ("capabilities", NULL, NULL, JSON_TYPE_NODE, flags);

  /**
   * McpCall:allow-task:
   *
   * Whether the server may turn the call into a task, which the client then follows to its end.
   */
  properties[PROP_ALLOW_TASK] = g_param_spec_boolean ("allow-task", NULL, NULL, TRUE, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpCall::progress:
   * @self: the call
   * @progress: how far the work is, which only grows
   * @total: where it will end, or 0 if that is not known
   * @message: (nullable): what the server is doing
   *
   * The server reported progress.
   */
  mcp_call_signals[MCP_CALL_SIGNAL_PROGRESS] =
      g_signal_new ("progress", MCP_TYPE_CALL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                    3, G_TYPE_DOUBLE, G_TYPE_DOUBLE, G_TYPE_STRING);

  /**
   * McpCall::log-message:
   * @self: the call
   * @level: the severity
   * @logger: (nullable): the part of the server that wrote it
   * @data: the message
   *
   * The server logged something about this call.
   *
   * On a stream, a message does not say which call it is about. While several calls run, only
   * [signal@Client::log-message] is emitted.
   */
  mcp_call_signals[MCP_CALL_SIGNAL_LOG_MESSAGE] =
      g_signal_new ("log-message", MCP_TYPE_CALL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, MCP_TYPE_LOG_LEVEL, G_TYPE_STRING, JSON_TYPE_NODE);

  /**
   * McpCall::task-changed:
   * @self: the call
   * @task_id: what [method@Client.wait_task] takes
   * @status: `working`, `input_required`, `completed`, `failed` or `cancelled`
   * @message: (nullable): what the server says about it
   *
   * The call became a task, or its task changed.
   */
  mcp_call_signals[MCP_CALL_SIGNAL_TASK_CHANGED] =
      g_signal_new ("task-changed", MCP_TYPE_CALL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);

  /**
   * McpCall::question:
   * @self: the call
   * @inquiry: the question, to be answered now or later
   *
   * The server needs input for this call. The clock of the call stops until the answer.
   *
   * Returns: %TRUE to take the question, %FALSE to leave it to [signal@Client::question]
   */
  mcp_call_signals[MCP_CALL_SIGNAL_QUESTION] = g_signal_new (
      "question", MCP_TYPE_CALL, G_SIGNAL_RUN_LAST, 0, g_signal_accumulator_true_handled, NULL,
      NULL, G_TYPE_BOOLEAN, 1, MCP_TYPE_INQUIRY);
}

static void
mcp_call_init (McpCall *self)
{
  self->settings.allow_task = TRUE;
  self->settings.log_level = MCP_LOG_LEVEL_NONE;
}

const McpCallSettings *
mcp_call_get_settings (McpCall *self)
{
  return &self->settings;
}

gboolean
mcp_call_has_handler (McpCall *self, McpCallSignal signal)
{
  return self != NULL && g_signal_has_handler_pending (self, mcp_call_signals[signal], 0, TRUE);
}

void
mcp_call_set_outcome (McpCall *self, double elapsed, double limit, JsonNode *error_data)
{
  self->elapsed = elapsed;
  self->limit = limit;
  replace_node (&self->error_data, error_data);
}

/**
 * mcp_call_new:
 *
 * Creates a call with the settings of the client.
 *
 * Returns: (transfer full): the call
 */
McpCall *
mcp_call_new (void)
{
  return g_object_new (MCP_TYPE_CALL, NULL);
}

/**
 * mcp_call_set_timeout:
 * @self: a call
 * @seconds: the limit, or 0
 *
 * Sets [property@Call:timeout].
 */
void
mcp_call_set_timeout (McpCall *self, double seconds)
{
  g_return_if_fail (MCP_IS_CALL (self));

  g_object_set (self, "timeout", seconds, NULL);
}

/**
 * mcp_call_set_stall_timeout:
 * @self: a call
 * @seconds: the limit, or 0
 *
 * Sets [property@Call:stall-timeout].
 */
void
mcp_call_set_stall_timeout (McpCall *self, double seconds)
{
  g_return_if_fail (MCP_IS_CALL (self));

  g_object_set (self, "stall-timeout", seconds, NULL);
}

/**
 * mcp_call_set_log_level:
 * @self: a call
 * @level: the least severe level to receive
 *
 * Sets [property@Call:log-level].
 */
void
mcp_call_set_log_level (McpCall *self, McpLogLevel level)
{
  g_return_if_fail (MCP_IS_CALL (self));

  g_object_set (self, "log-level", level, NULL);
}

/**
 * mcp_call_set_meta:
 * @self: a call
 * @meta: (nullable): an object
 *
 * Sets [property@Call:meta].
 */
void
mcp_call_set_meta (McpCall *self, JsonNode *meta)
{
  g_return_if_fail (MCP_IS_CALL (self));
  g_return_if_fail (meta == NULL || JSON_NODE_HOLDS_OBJECT (meta));

  g_object_set (self, "meta", meta, NULL);
}

/**
 * mcp_call_set_capabilities:
 * @self: a call
 * @capabilities: (nullable): an object
 *
 * Sets [property@Call:capabilities].
 */
void
mcp_call_set_capabilities (McpCall *self, JsonNode *capabilities)
{
  g_return_if_fail (MCP_IS_CALL (self));
  g_return_if_fail (capabilities == NULL || JSON_NODE_HOLDS_OBJECT (capabilities));

  g_object_set (self, "capabilities", capabilities, NULL);
}

/**
 * mcp_call_set_allow_task:
 * @self: a call
 * @allow_task: whether the call may become a task
 *
 * Sets [property@Call:allow-task].
 */
void
mcp_call_set_allow_task (McpCall *self, gboolean allow_task)
{
  g_return_if_fail (MCP_IS_CALL (self));

  g_object_set (self, "allow-task", allow_task, NULL);
}

/**
 * mcp_call_get_elapsed:
 * @self: a call
 *
 * Gets how long the finished call took, without the time for which a question was open.
 *
 * Returns: seconds
 */
double
mcp_call_get_elapsed (McpCall *self)
{
  g_return_val_if_fail (MCP_IS_CALL (self), 0);

  return self->elapsed;
}

/**
 * mcp_call_get_limit:
 * @self: a call
 *
 * Gets the limit that ended the call: its timeout, its stall timeout or the input timeout.
 *
 * Returns: seconds, or 0 if no limit ended it
 */
double
mcp_call_get_limit (McpCall *self)
{
  g_return_val_if_fail (MCP_IS_CALL (self), 0);

  return self->limit;
}

/**
 * mcp_call_get_error_data:
 * @self: a call
 *
 * Gets the `data` of the JSON-RPC error with which the server ended the call.
 *
 * For an HTTP error without a JSON-RPC error, this is an object with the `status`. For a result
 * that [property@Client:validate-results] turned down, it is that result.
 *
 * Returns: (transfer none) (nullable): the data
 */
JsonNode *
mcp_call_get_error_data (McpCall *self)
{
  g_return_val_if_fail (MCP_IS_CALL (self), NULL);

  return self->error_data;
}
