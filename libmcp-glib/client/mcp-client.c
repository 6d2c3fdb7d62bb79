/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"

#include "client/mcp-client-stream-transport-private.h"
#include "protocol/mcp-node-private.h"

/**
 * McpClient:
 *
 * A connection to one server, of any protocol revision.
 *
 * Every call has a deadline, and fails at once when the server dies. The first call opens the
 * connection, so set the properties and connect to the signals before it.
 *
 * A client lives on the thread-default main context of its creation, where it emits its signals.
 * Calls can be made from any thread. A blocking call runs that context, with any other sources
 * that it has, unless another thread is running it. It may be made from any callback.
 *
 * Dropping the last reference ends a child at once; [method@Client.close] is the polite way. While
 * another thread runs the context, close the client before dropping it.
 */
struct _McpClient
{
  GObject parent_instance;

  McpClientSettings settings;
  McpConnection *connection;
  McpDispatcher *dispatcher;
};

G_DEFINE_FINAL_TYPE (McpClient, mcp_client, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (McpListKind,
                    mcp_list_kind,
                    G_DEFINE_ENUM_VALUE (MCP_LIST_KIND_TOOLS, "tools"),
                    G_DEFINE_ENUM_VALUE (MCP_LIST_KIND_RESOURCES, "resources"),
                    G_DEFINE_ENUM_VALUE (MCP_LIST_KIND_TEMPLATES, "templates"),
                    G_DEFINE_ENUM_VALUE (MCP_LIST_KIND_PROMPTS, "prompts"))

typedef enum
{
  PROP_NAME = 1,
  PROP_VERSION,
  PROP_TIMEOUT,
  PROP_STALL_TIMEOUT,
  PROP_INPUT_TIMEOUT,
  PROP_PROBE_TIMEOUT,
  PROP_LOG_LEVEL,
  PROP_CAPABILITIES,
  PROP_MAX_MESSAGE_SIZE,
  PROP_VALIDATE_RESULTS,
  PROP_PREFERRED_VERSION,
  PROP_PROTOCOL_VERSION,
} McpClientProperty;

#define DEFAULT_NAME "mcp-glib"
#define DEFAULT_INPUT_TIMEOUT 600.0
#define DEFAULT_PROBE_TIMEOUT 3.0
#define DEFAULT_MAX_MESSAGE_SIZE (16 * 1024 * 1024)

static GParamSpec *properties[PROP_PROTOCOL_VERSION + 1];
static guint signals[MCP_CLIENT_N_SIGNALS];

static void
mcp_client_dispose (GObject *object)
{
  McpClient *self = MCP_CLIENT (object);

  if (self->dispatcher != NULL)
    mcp_dispatcher_abort (self->dispatcher);

  G_OBJECT_CLASS (mcp_client_parent_class)->dispose (object);
}

static void
mcp_client_finalize (GObject *object)
{
  McpClient *self = MCP_CLIENT (object);

  mcp_connection_free (self->connection);
  g_clear_pointer (&self->dispatcher, mcp_dispatcher_free);

  g_free (self->settings.name);
  g_free (self->settings.version);
  g_free (self->settings.wanted_version);
  g_hash_table_unref (self->settings.tool_timeouts);
  g_clear_pointer (&self->settings.capabilities, json_node_unref);

  G_OBJECT_CLASS (mcp_client_parent_class)->finalize (object);
}

static void
mcp_client_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpClient *self = MCP_CLIENT (object);

  switch ((McpClientProperty) id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->settings.name);
      break;
    case PROP_VERSION:
      g_value_set_string (value, self->settings.version);
      break;
    case PROP_TIMEOUT:
      g_value_set_double (value, self->settings.timeout);
      break;
    case PROP_STALL_TIMEOUT:
      g_value_set_double (value, self->settings.stall_timeout);
      break;
    case PROP_INPUT_TIMEOUT:
      g_value_set_double (value, self->settings.input_timeout);
      break;
    case PROP_PROBE_TIMEOUT:
      g_value_set_double (value, self->settings.probe_timeout);
      break;
    case PROP_LOG_LEVEL:
      g_value_set_enum (value, self->settings.log_level);
      break;
    case PROP_CAPABILITIES:
      g_value_set_boxed (value, self->settings.capabilities);
      break;
    case PROP_MAX_MESSAGE_SIZE:
      g_value_set_uint (value, self->settings.max_message_size);
      break;
    case PROP_VALIDATE_RESULTS:
      g_value_set_boolean (value, self->settings.validate_results);
      break;
    case PROP_PREFERRED_VERSION:
      g_value_set_string (value, self->settings.preferred_revision != MCP_REVISION_NONE
                                     ? mcp_revision_to_string (self->settings.preferred_revision)
                                     : NULL);
      break;
    case PROP_PROTOCOL_VERSION:
      g_value_set_string (value, mcp_client_get_protocol_version (self));
      break;
    }
}

static void
mcp_client_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpClient *self = MCP_CLIENT (object);

  switch ((McpClientProperty) id)
    {
    case PROP_NAME:
      g_free (self->settings.name);
      self->settings.name = g_value_dup_string (value);
      break;
    case PROP_VERSION:
      g_free (self->settings.version);
      self->settings.version = g_value_dup_string (value);
      break;
    case PROP_TIMEOUT:
      self->settings.timeout_is_set = g_value_get_double (value) > 0;
      self->settings.timeout =
          self->settings.timeout_is_set ? g_value_get_double (value) : MCP_CLIENT_DEFAULT_TIMEOUT;
      break;
    case PROP_STALL_TIMEOUT:
      self->settings.stall_timeout = g_value_get_double (value);
      break;
    case PROP_INPUT_TIMEOUT:
      self->settings.input_timeout = g_value_get_double (value);
      break;
    case PROP_PROBE_TIMEOUT:
      self->settings.probe_timeout = g_value_get_double (value);
      break;
    case PROP_LOG_LEVEL:
      self->settings.log_level = g_value_get_enum (value);
      break;
    case PROP_CAPABILITIES:
      g_clear_pointer (&self->settings.capabilities, json_node_unref);
      self->settings.capabilities = g_value_dup_boxed (value);
      break;
    case PROP_MAX_MESSAGE_SIZE:
      self->settings.max_message_size = g_value_get_uint (value);
      break;
    case PROP_VALIDATE_RESULTS:
      self->settings.validate_results = g_value_get_boolean (value);
      break;
    case PROP_PREFERRED_VERSION:
      self->settings.preferred_revision = mcp_revision_from_string (g_value_get_string (value));
      break;
    case PROP_PROTOCOL_VERSION:
      g_free (self->settings.wanted_version);
      self->settings.wanted_version = g_value_dup_string (value);
      self->settings.wanted_revision = mcp_revision_from_string (self->settings.wanted_version);
      break;
    }
}

static void
install_properties (GObjectClass *object_class)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  /**
   * McpClient:name:
   *
   * The name of the application, for the server.
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, DEFAULT_NAME, flags);

  /**
   * McpClient:version:
   *
   * The version of the application, for the server.
   */
  properties[PROP_VERSION] = g_param_spec_string ("version", NULL, NULL, PACKAGE_VERSION, flags);

  /**
   * McpClient:timeout:
   *
   * The seconds that a call may take, unless it or its tool has a timeout of its own.
   *
   * Until this is set, and after it is set to 0, a call has 60 seconds, and an hour if it becomes
   * a task.
   */
  properties[PROP_TIMEOUT] = g_param_spec_double ("timeout", NULL, NULL, 0, G_MAXDOUBLE,
                                                  MCP_CLIENT_DEFAULT_TIMEOUT, flags);

  /**
   * McpClient:stall-timeout:
   *
   * The seconds that a call may go without progress, or 0 for no such limit.
   *
   * Progress restarts this clock, while the timeout of the call stands.
   */
  properties[PROP_STALL_TIMEOUT] =
      g_param_spec_double ("stall-timeout", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * McpClient:input-timeout:
   *
   * The seconds for which a question from the server may stay open.
   */
  properties[PROP_INPUT_TIMEOUT] = g_param_spec_double ("input-timeout", NULL, NULL, 0, G_MAXDOUBLE,
                                                        DEFAULT_INPUT_TIMEOUT, flags);

  /**
   * McpClient:probe-timeout:
   *
   * The seconds to wait for an answer to `server/discover` before trying `initialize`.
   */
  properties[PROP_PROBE_TIMEOUT] = g_param_spec_double ("probe-timeout", NULL, NULL, 0, G_MAXDOUBLE,
                                                        DEFAULT_PROBE_TIMEOUT, flags);

  /**
   * McpClient:log-level:
   *
   * The least severe log messages to ask the server for.
   */
  properties[PROP_LOG_LEVEL] =
      g_param_spec_enum ("log-level", NULL, NULL, MCP_TYPE_LOG_LEVEL, MCP_LOG_LEVEL_NONE, flags);

  /**
   * McpClient:capabilities:
   *
   * The `ClientCapabilities` object to declare. [method@Client.accept_questions] adds to it, and
   * the client adds the tasks extension.
   */
  properties[PROP_CAPABILITIES] =
      g_param_spec_boxed ("capabilities", NULL, NULL, JSON_TYPE_NODE, flags);

  /**
   * McpClient:max-message-size:
   *
   * The most bytes that a message from the server may have.
   */
  properties[PROP_MAX_MESSAGE_SIZE] = g_param_spec_uint ("max-message-size", NULL, NULL, 1,
                                                         G_MAXINT, DEFAULT_MAX_MESSAGE_SIZE, flags);

  /**
   * McpClient:validate-results:
   *
   * Whether a call fails if its result breaks the output schema that the tool was last listed with.
   *
   * The error is %MCP_CLIENT_ERROR_INVALID_REPLY, and [method@Call.get_error_data] has the result.
   */
  properties[PROP_VALIDATE_RESULTS] =
      g_param_spec_boolean ("validate-results", NULL, NULL, TRUE, flags);

  /**
   * McpClient:preferred-version:
   *
   * The protocol revision to try first, in place of the latest. The server may choose another.
   *
   * Since: 1.2
   */
  properties[PROP_PREFERRED_VERSION] =
      g_param_spec_string ("preferred-version", NULL, NULL, NULL, flags);

  /**
   * McpClient:protocol-version:
   *
   * The protocol revision, such as `2025-11-25`.
   *
   * Set it before opening to ask for that revision, and so for that era only. Afterwards it is the
   * one that was agreed.
   */
  properties[PROP_PROTOCOL_VERSION] =
      g_param_spec_string ("protocol-version", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);
}

static void
install_signals (GType type)
{
  /**
   * McpClient::list-changed:
   * @self: the client
   * @kind: the list; %MCP_LIST_KIND_RESOURCES stands for the templates too
   *
   * A list has changed, or may have while the client was not listening.
   *
   * The server is asked for these changes if there is a handler when the client opens or lists.
   */
  signals[MCP_CLIENT_SIGNAL_LIST_CHANGED] =
      g_signal_new ("list-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                    MCP_TYPE_LIST_KIND);

  /**
   * McpClient::resource-updated:
   * @self: the client
   * @uri: the resource
   *
   * A resource given to [method@Client.subscribe] has changed, or may have while the client was
   * not listening.
   */
  signals[MCP_CLIENT_SIGNAL_RESOURCE_UPDATED] =
      g_signal_new ("resource-updated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                    1, G_TYPE_STRING);

  /**
   * McpClient::log-message:
   * @self: the client
   * @level: the severity
   * @logger: (nullable): the part of the server that wrote it
   * @data: the message
   *
   * The server logged something, about any call or none.
   */
  signals[MCP_CLIENT_SIGNAL_LOG_MESSAGE] =
      g_signal_new ("log-message", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
                    MCP_TYPE_LOG_LEVEL, G_TYPE_STRING, JSON_TYPE_NODE);

  /**
   * McpClient::notification:
   * @self: the client
   * @method: the method
   * @params: (nullable): its parameters
   *
   * The server sent a notification that has no signal of its own.
   */
  signals[MCP_CLIENT_SIGNAL_NOTIFICATION] =
      g_signal_new ("notification", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                    G_TYPE_STRING, JSON_TYPE_NODE);

  /**
   * McpClient::stderr-line:
   * @self: the client
   * @line: the line, in UTF-8 and without its newline
   *
   * The child wrote to its stderr, which is read whether or not there is a handler.
   */
  signals[MCP_CLIENT_SIGNAL_STDERR_LINE] = g_signal_new (
      "stderr-line", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * McpClient::question:
   * @self: the client
   * @inquiry: the question, to be answered now or later
   *
   * The server asks something that no [signal@Call::question] took.
   *
   * On a stream in the handshake era, a question does not say which call it is about. While
   * several calls run, it comes here first, and goes to the likeliest call if it is not taken.
   *
   * Returns: %TRUE to take the question
   */
  signals[MCP_CLIENT_SIGNAL_QUESTION] =
      g_signal_new ("question", type, G_SIGNAL_RUN_LAST, 0, g_signal_accumulator_true_handled, NULL,
                    NULL, G_TYPE_BOOLEAN, 1, MCP_TYPE_INQUIRY);

  /**
   * McpClient::json-notification:
   * @self: the client
   * @call: (nullable): the call that it is about, if the transport tells
   * @method: the method
   * @params: (nullable): its parameters, as the server wrote them
   *
   * While this has a handler, it takes the place of [signal@Client::notification] and of the
   * signals for progress and log messages.
   *
   * Since: 1.2
   */
  signals[MCP_CLIENT_SIGNAL_JSON_NOTIFICATION] =
      g_signal_new ("json-notification", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                    3, MCP_TYPE_CALL, G_TYPE_STRING, G_TYPE_STRING);

  /**
   * McpClient::json-request:
   * @self: the client
   * @call: (nullable): the call that it is about, if the transport tells
   * @id: its id as JSON text, for [method@Client.respond_json]
   * @method: the method
   * @params: (nullable): its parameters, as the server wrote them
   *
   * While this has a handler, it gets every request but `ping` from a server of the handshake era,
   * and [signal@Client::json-notification] gets their cancellations.
   *
   * Since: 1.2
   */
  signals[MCP_CLIENT_SIGNAL_JSON_REQUEST] =
      g_signal_new ("json-request", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 4,
                    MCP_TYPE_CALL, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);

  /**
   * McpClient::closed:
   * @self: the client
   * @error: (nullable): why, or %NULL if the application closed the client
   *
   * The connection has ended for good, and every call has failed. Emitted once.
   *
   * A client for a URL has no connection to lose, so only the application closes it.
   */
  signals[MCP_CLIENT_SIGNAL_CLOSED] = g_signal_new ("closed", type, G_SIGNAL_RUN_LAST, 0, NULL,
                                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void
mcp_client_class_init (McpClientClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = mcp_client_dispose;
  object_class->finalize = mcp_client_finalize;
  object_class->get_property = mcp_client_get_property;
  object_class->set_property = mcp_client_set_property;

  install_properties (object_class);
  install_signals (G_TYPE_FROM_CLASS (klass));
}

static void
mcp_client_init (McpClient *self)
{
  self->settings.name = g_strdup (DEFAULT_NAME);
  self->settings.version = g_strdup (PACKAGE_VERSION);
  self->settings.timeout = MCP_CLIENT_DEFAULT_TIMEOUT;
  self->settings.input_timeout = DEFAULT_INPUT_TIMEOUT;
  self->settings.probe_timeout = DEFAULT_PROBE_TIMEOUT;
  self->settings.max_message_size = DEFAULT_MAX_MESSAGE_SIZE;
  self->settings.validate_results = TRUE;
  self->settings.log_level = MCP_LOG_LEVEL_NONE;
  self->settings.tool_timeouts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  self->connection = mcp_connection_new (G_OBJECT (self), signals, &self->settings);
}

McpClient *
mcp_client_new_for_transport (McpClientTransport *transport)
{
  McpClient *self = g_object_new (MCP_TYPE_CLIENT, NULL);

  self->dispatcher = mcp_dispatcher_new (self->connection, transport);
  return self;
}

McpConnection *
mcp_client_get_connection (McpClient *self)
{
  return self->connection;
}

McpDispatcher *
mcp_client_get_dispatcher (McpClient *self)
{
  return self->dispatcher;
}

McpWaiter
mcp_client_begin_waiting (McpClient *self)
{
  return mcp_waiter_begin (mcp_connection_get_queue (self->connection));
}

/**
 * mcp_client_new_for_command:
 * @argv: (array zero-terminated=1) (element-type filename): the program and its arguments
 * @envp: (array zero-terminated=1) (element-type filename) (nullable): its whole environment, or
 *   %NULL for ours
 * @cwd: (type filename) (nullable): its working directory, or %NULL for ours
 *
 * Creates a client that runs a server as its child, and speaks to it over stdio.
 *
 * The child starts when the client opens. Neither it nor its descendants outlive the client.
 *
 * Returns: (transfer full): the client
 */
McpClient *
mcp_client_new_for_command (const char *const *argv, const char *const *envp, const char *cwd)
{
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  return mcp_client_new_for_transport (
      mcp_client_stream_transport_new_for_command (argv, envp, cwd));
}

/**
 * mcp_client_new_for_stream:
 * @stream: a connection to a server, with the framing of stdio
 *
 * Creates a client for a stream, such as a Unix socket.
 *
 * Returns: (transfer full): the client
 */
McpClient *
mcp_client_new_for_stream (GIOStream *stream)
{
  g_return_val_if_fail (G_IS_IO_STREAM (stream), NULL);

  return mcp_client_new_for_transport (mcp_client_stream_transport_new (stream));
}

/**
 * mcp_client_new_for_server:
 * @server: a server in this process
 *
 * Creates a client that is joined to @server, as for a test of its tools.
 *
 * The messages are the same as on stdio, so every limit, deadline and question behaves as it does
 * for any other client. If both were created under one main context, a blocking call runs both.
 * Otherwise another thread has to run that of the server. Closing the client leaves the server
 * open.
 *
 * Returns: (transfer full): the client
 *
 * Since: 1.2
 */
McpClient *
mcp_client_new_for_server (McpServer *server)
{
  g_return_val_if_fail (MCP_IS_SERVER (server), NULL);

  return mcp_client_new_for_transport (mcp_client_stream_transport_new_for_server (server));
}

/**
 * mcp_client_set_timeout:
 * @self: a client
 * @seconds: the limit, or 0 for the default
 *
 * Sets [property@Client:timeout].
 */
void
mcp_client_set_timeout (McpClient *self, double seconds)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "timeout", seconds, NULL);
}

/**
 * mcp_client_set_tool_timeout:
 * @self: a client
 * @tool: the name of a tool
 * @seconds: the limit, or 0 for that of the client
 *
 * Sets the timeout for calls of one tool. [property@Call:timeout] takes precedence.
 */
void
mcp_client_set_tool_timeout (McpClient *self, const char *tool, double seconds)
{
  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (tool != NULL);
  g_return_if_fail (seconds >= 0);

  if (seconds > 0)
    g_hash_table_insert (self->settings.tool_timeouts, g_strdup (tool),
                         g_memdup2 (&seconds, sizeof seconds));
  else
    g_hash_table_remove (self->settings.tool_timeouts, tool);
}

/**
 * mcp_client_accept_questions:
 * @self: a client
 * @kind: a kind of question
 *
 * Declares that the application answers questions of a kind. Servers ask no others.
 */
void
mcp_client_accept_questions (McpClient *self, McpQuestionKind kind)
{
  static const char *const paths[][2] = {
    [MCP_QUESTION_KIND_FORM] = { "elicitation", "form" },
    [MCP_QUESTION_KIND_URL] = { "elicitation", "url" },
    [MCP_QUESTION_KIND_SAMPLING] = { "sampling" },
    [MCP_QUESTION_KIND_ROOTS] = { "roots" },
  };
  g_autofree char *text = NULL;
  g_autoptr (JsonNode) capabilities = NULL;
  JsonObject *object;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (kind < G_N_ELEMENTS (paths));

  /* By way of text, because a copy of a node shares its members with the application's. */
  if (self->settings.capabilities != NULL && JSON_NODE_HOLDS_OBJECT (self->settings.capabilities))
    text = mcp_json_to_string (self->settings.capabilities, FALSE);
  capabilities = mcp_json_parse (text != NULL ? text : "{}", -1, NULL);
  g_return_if_fail (capabilities != NULL);

  object = mcp_object_ensure_object (json_node_get_object (capabilities), paths[kind][0]);
  if (paths[kind][1] != NULL)
    mcp_object_ensure_object (object, paths[kind][1]);
  g_object_set (self, "capabilities", capabilities, NULL);
}

/**
 * mcp_client_get_protocol_version:
 * @self: a client
 *
 * Gets [property@Client:protocol-version].
 *
 * Returns: (nullable): the revision
 */
const char *
mcp_client_get_protocol_version (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  return mcp_connection_get_server (self->connection) != NULL
             ? mcp_revision_to_string (mcp_connection_get_revision (self->connection))
             : self->settings.wanted_version;
}

/**
 * mcp_client_get_name:
 * @self: a client
 *
 * Gets [property@Client:name].
 *
 * Returns: (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_client_get_name (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  return self->settings.name;
}

/**
 * mcp_client_set_name:
 * @self: a client
 * @value: (nullable): the new value
 *
 * Sets [property@Client:name].
 *
 * Since: 1.2
 */
void
mcp_client_set_name (McpClient *self, const char *value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "name", value, NULL);
}

/**
 * mcp_client_get_version:
 * @self: a client
 *
 * Gets [property@Client:version].
 *
 * Returns: (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_client_get_version (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  return self->settings.version;
}

/**
 * mcp_client_set_version:
 * @self: a client
 * @value: (nullable): the new value
 *
 * Sets [property@Client:version].
 *
 * Since: 1.2
 */
void
mcp_client_set_version (McpClient *self, const char *value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "version", value, NULL);
}

/**
 * mcp_client_get_stall_timeout:
 * @self: a client
 *
 * Gets [property@Client:stall-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_client_get_stall_timeout (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), 0);

  return self->settings.stall_timeout;
}

/**
 * mcp_client_set_stall_timeout:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:stall-timeout].
 *
 * Since: 1.2
 */
void
mcp_client_set_stall_timeout (McpClient *self, double value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "stall-timeout", value, NULL);
}

/**
 * mcp_client_get_input_timeout:
 * @self: a client
 *
 * Gets [property@Client:input-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_client_get_input_timeout (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), 0);

  return self->settings.input_timeout;
}

/**
 * mcp_client_set_input_timeout:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:input-timeout].
 *
 * Since: 1.2
 */
void
mcp_client_set_input_timeout (McpClient *self, double value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "input-timeout", value, NULL);
}

/**
 * mcp_client_get_probe_timeout:
 * @self: a client
 *
 * Gets [property@Client:probe-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_client_get_probe_timeout (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), 0);

  return self->settings.probe_timeout;
}

/**
 * mcp_client_set_probe_timeout:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:probe-timeout].
 *
 * Since: 1.2
 */
void
mcp_client_set_probe_timeout (McpClient *self, double value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "probe-timeout", value, NULL);
}

/**
 * mcp_client_get_log_level:
 * @self: a client
 *
 * Gets [property@Client:log-level].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
McpLogLevel
mcp_client_get_log_level (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), 0);

  return self->settings.log_level;
}

/**
 * mcp_client_set_log_level:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:log-level].
 *
 * Since: 1.2
 */
void
mcp_client_set_log_level (McpClient *self, McpLogLevel value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "log-level", value, NULL);
}

/**
 * mcp_client_get_max_message_size:
 * @self: a client
 *
 * Gets [property@Client:max-message-size].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_client_get_max_message_size (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), 0);

  return self->settings.max_message_size;
}

/**
 * mcp_client_set_max_message_size:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:max-message-size].
 *
 * Since: 1.2
 */
void
mcp_client_set_max_message_size (McpClient *self, guint value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "max-message-size", value, NULL);
}

/**
 * mcp_client_get_validate_results:
 * @self: a client
 *
 * Gets [property@Client:validate-results].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_client_get_validate_results (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);

  return self->settings.validate_results;
}

/**
 * mcp_client_set_validate_results:
 * @self: a client
 * @value: the new value
 *
 * Sets [property@Client:validate-results].
 *
 * Since: 1.2
 */
void
mcp_client_set_validate_results (McpClient *self, gboolean value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "validate-results", value, NULL);
}

/**
 * mcp_client_set_capabilities:
 * @self: a client
 * @value: (nullable): the new value
 *
 * Sets [property@Client:capabilities].
 *
 * Since: 1.2
 */
void
mcp_client_set_capabilities (McpClient *self, JsonNode *value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "capabilities", value, NULL);
}

/**
 * mcp_client_set_protocol_version:
 * @self: a client
 * @value: (nullable): the new value
 *
 * Sets [property@Client:protocol-version].
 *
 * Since: 1.2
 */
void
mcp_client_set_protocol_version (McpClient *self, const char *value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "protocol-version", value, NULL);
}

/**
 * mcp_client_set_preferred_version:
 * @self: a client
 * @value: (nullable): the new value
 *
 * Sets [property@Client:preferred-version].
 *
 * Since: 1.2
 */
void
mcp_client_set_preferred_version (McpClient *self, const char *value)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  g_object_set (self, "preferred-version", value, NULL);
}
