/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-host-server-private.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-client-error.h"
#include "client/mcp-http-support-private.h"
#include "host/mcp-state-file-private.h"
#include "host/mcp-supervisor.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-environ.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-timer-private.h"
#include "json/mcp-json-node.h"

#define START_SECONDS 30
#define PING_SECONDS 3
#define IDLE_SECONDS 120
/* A call waits for a restart that is no further away than this. */
#define RESTART_PATIENCE 1.0
#define CATALOGUE_VERSION 1

/**
 * McpHostServer:
 *
 * One of the servers of a [class@Host]. It runs while it is in a host and enabled, and is started
 * again when it dies or hangs.
 *
 * Since: 1.2
 */
struct _McpHostServer
{
  GObject parent_instance;

  char *name;
  McpTarget *target;
  char *identity;
  gboolean enabled;
  gboolean lazy;

  McpHostServerState state;
  char *error;
  char *stderr_tail;
  char *instructions;
  GPtrArray *tools; /* McpTool; NULL until they are known */

  McpSupervisor *supervisor;
  McpClient *client; /* the latest, from its creation until it has ended */
  gboolean is_attached;
  char *catalogue_path;
  McpTimerQueue *timers;
  McpTimer idle_timer;
  GPtrArray *waiting; /* GTask */
  GArray *sent_times; /* of the calls that are out */
  guint n_listings;   /* that are out */
};

G_DEFINE_FINAL_TYPE (McpHostServer, mcp_host_server, G_TYPE_OBJECT)
G_DEFINE_ENUM_TYPE (McpHostServerState,
                    mcp_host_server_state,
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_IDLE, "idle"),
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_STARTING, "starting"),
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_READY, "ready"),
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_FAILED, "failed"),
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_NEEDS_LOGIN, "needs-login"),
                    G_DEFINE_ENUM_VALUE (MCP_HOST_SERVER_STATE_DISABLED, "disabled"))

typedef enum
{
  PROP_NAME = 1,
  PROP_STATE,
  PROP_ERROR,
  PROP_INSTRUCTIONS,
  PROP_ENABLED,
  PROP_LAZY,
} McpHostServerProperty;

enum
{
  SIGNAL_TOOLS_CHANGED,
  SIGNAL_CLIENT_CREATED,
  N_SIGNALS
};

static GParamSpec *properties[PROP_LAZY + 1];
static guint signals[N_SIGNALS];

static void
set_text (McpHostServer *self, McpHostServerProperty id, char **field, const char *text)
{
  if (g_strcmp0 (*field, text) == 0)
    return;

  g_free (*field);
  *field = g_strdup (text);
  g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
}

static void
fail_waiter (McpHostServer *self, GTask *task)
{
  gboolean needs_login = self->state == MCP_HOST_SERVER_STATE_NEEDS_LOGIN;

  g_task_return_new_error (task, MCP_CLIENT_ERROR,
                           needs_login ? MCP_CLIENT_ERROR_UNAUTHORIZED
                                       : MCP_CLIENT_ERROR_UNREACHABLE,
                           "%s: %s", self->name, self->error ?: _ ("The server is stopped"));
}

/* Each state but the one in between is the answer for those who wait. */
static void
set_state (McpHostServer *self, McpHostServerState state)
{
  g_autoptr (McpHostServer) guard = g_object_ref (self);
  g_autoptr (GPtrArray) waiting = NULL;
  gboolean is_new = self->state != state;

  self->state = state;
  if (state != MCP_HOST_SERVER_STATE_STARTING)
    {
      waiting = self->waiting;
      self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
    }
  if (is_new)
    g_object_notify_by_pspec (G_OBJECT (guard), properties[PROP_STATE]);

  for (guint i = 0; waiting != NULL && i < waiting->len; i++)
    if (state == MCP_HOST_SERVER_STATE_READY)
      g_task_return_boolean (waiting->pdata[i], TRUE);
    else
      fail_waiter (self, waiting->pdata[i]);
}

static void
start (McpHostServer *self)
{
  mcp_supervisor_start (self->supervisor);
  set_state (self, MCP_HOST_SERVER_STATE_STARTING);
}

static void
stop (McpHostServer *self, McpHostServerState state)
{
  mcp_timer_stop (&self->idle_timer);
  mcp_supervisor_stop (self->supervisor);
  set_state (self, state);
}

static void
on_idle (gpointer self)
{
  stop (self, MCP_HOST_SERVER_STATE_IDLE);
}

static void
await_idle (McpHostServer *self)
{
  if (self->lazy && self->state == MCP_HOST_SERVER_STATE_READY && self->sent_times->len == 0)
    mcp_timer_start (&self->idle_timer, self->timers,
                     g_get_monotonic_time () + mcp_seconds_to_span (IDLE_SECONDS), on_idle, self);
}

/* The catalogue */

static void
take_tools (McpHostServer *self, GPtrArray *tools)
{
  McpManifest *manifest = self->target->manifest;

  for (guint i = tools->len; manifest != NULL && i > 0; i--)
    if (!mcp_manifest_wants_tool (manifest, mcp_feature_get_name (tools->pdata[i - 1]), FALSE))
      g_ptr_array_remove_index (tools, i - 1);

  g_clear_pointer (&self->tools, g_ptr_array_unref);
  self->tools = tools;
  g_signal_emit (self, signals[SIGNAL_TOOLS_CHANGED], 0);
}

/* It is only a head start, so one that cannot be read is as good as none. */
static void
recall_catalogue (McpHostServer *self)
{
  g_autoptr (JsonObject) file = mcp_state_file_read (self->catalogue_path, CATALOGUE_VERSION, NULL);
  JsonArray *definitions = mcp_json_object_get_array (file, "tools");
  GPtrArray *tools;

  if (file == NULL)
    g_clear_pointer (&self->catalogue_path, g_free);
  if (definitions == NULL)
    return;

  tools = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < json_array_get_length (definitions); i++)
    {
      McpTool *tool = mcp_tool_new_from_json (json_array_get_element (definitions, i), NULL);

      if (tool != NULL)
        g_ptr_array_add (tools, tool);
    }

  set_text (self, PROP_INSTRUCTIONS, &self->instructions,
            mcp_json_object_get_string (file, "instructions"));
  take_tools (self, tools);
}

static void
remember_catalogue (McpHostServer *self, GPtrArray *tools)
{
  g_autoptr (JsonObject) file = json_object_new ();
  g_autoptr (GError) error = NULL;
  JsonArray *definitions = json_array_new ();

  for (guint i = 0; i < tools->len; i++)
    json_array_add_element (definitions, mcp_feature_to_json (tools->pdata[i]));
  json_object_set_array_member (file, "tools", definitions);
  if (self->instructions != NULL)
    json_object_set_string_member (file, "instructions", self->instructions);

  if (!mcp_state_file_write (self->catalogue_path, CATALOGUE_VERSION, file, &error))
    g_debug ("%s", error->message);
}

static void
accept_tools (McpHostServer *self, GPtrArray *tools)
{
  if (self->lazy && self->catalogue_path != NULL)
    remember_catalogue (self, tools);

  take_tools (self, tools);
  if (mcp_supervisor_get_client (self->supervisor) == NULL)
    return;

  set_text (self, PROP_ERROR, &self->error, NULL);
  set_state (self, MCP_HOST_SERVER_STATE_READY);
  await_idle (self);
}

static void list_tools (McpHostServer *self);

static void
on_listed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpHostServer) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) tools = mcp_client_list_finish (MCP_CLIENT (client), result, &error);
  gboolean is_outdated;

  if (MCP_CLIENT (client) != mcp_supervisor_get_client (self->supervisor))
    return;

  is_outdated = self->n_listings > 1;
  self->n_listings = 0;
  if (tools != NULL)
    accept_tools (self, g_steal_pointer (&tools));
  else if (self->state != MCP_HOST_SERVER_STATE_READY)
    mcp_supervisor_fail (self->supervisor, error);

  if (is_outdated)
    list_tools (self);
}

/* One listing at a time, and one more for all the changes that come meanwhile. */
static void
list_tools (McpHostServer *self)
{
  McpClient *client = mcp_supervisor_get_client (self->supervisor);
  g_autoptr (McpCall) call = mcp_call_new ();

  if (client == NULL || self->n_listings++ > 0)
    return;

  mcp_call_set_timeout (call, START_SECONDS);
  mcp_client_list_async (client, MCP_LIST_KIND_TOOLS, call, NULL, on_listed, g_object_ref (self));
}

/* Supervision */

static void
on_list_changed (McpHostServer *self, McpListKind kind)
{
  if (kind == MCP_LIST_KIND_TOOLS)
    list_tools (self);
}

static McpClient *
on_create_client (McpHostServer *self)
{
  g_autoptr (GError) error = NULL;
  McpClient *client = mcp_target_create_client (self->target, &error);

  if (client == NULL)
    {
      mcp_supervisor_fail (self->supervisor, error);
      return NULL;
    }

  g_set_object (&self->client, client);
  g_signal_connect_object (client, "list-changed", G_CALLBACK (on_list_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_emit (self, signals[SIGNAL_CLIENT_CREATED], 0, client);
  if (self->state == MCP_HOST_SERVER_STATE_FAILED)
    set_state (self, MCP_HOST_SERVER_STATE_STARTING);
  return client;
}

static void
on_ready (McpHostServer *self)
{
  JsonNode *capabilities = mcp_client_get_server_capabilities (self->client);

  self->n_listings = 0;
  set_text (self, PROP_INSTRUCTIONS, &self->instructions,
            mcp_client_get_instructions (self->client));
  if (mcp_json_object_get (mcp_json_node_get_object (capabilities), "tools") != NULL)
    list_tools (self);
  else
    accept_tools (self, g_ptr_array_new_with_free_func (g_object_unref));
}

static void
on_failed (McpHostServer *self, const GError *error, gboolean was_ready)
{
  g_autoptr (McpHostServer) guard = g_object_ref (self);
  gboolean can_pass = error->domain == MCP_CLIENT_ERROR || error->domain == MCP_PROTOCOL_ERROR;

  set_text (guard, PROP_ERROR, &self->error, error->message);
  mcp_timer_stop (&self->idle_timer);

  /* An application that the user has closed stays closed. */
  if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED))
    stop (self, MCP_HOST_SERVER_STATE_NEEDS_LOGIN);
  else if (self->lazy && self->state == MCP_HOST_SERVER_STATE_READY)
    stop (self, MCP_HOST_SERVER_STATE_IDLE);
  else if (self->lazy || !can_pass || self->target->application != NULL)
    stop (self, MCP_HOST_SERVER_STATE_FAILED);
  else
    set_state (self, MCP_HOST_SERVER_STATE_FAILED);
}

static void
on_ended (McpHostServer *self, McpClient *client)
{
  if (client != self->client)
    return;

  g_free (self->stderr_tail);
  self->stderr_tail = mcp_client_dup_stderr_tail (client);
  g_clear_object (&self->client);
}

static gboolean
on_is_busy (McpHostServer *self, gint64 time)
{
  return self->sent_times->len > 0 && g_array_index (self->sent_times, gint64, 0) < time;
}

/* Goes to the state that its properties call for. */
static void
settle (McpHostServer *self)
{
  if (!self->enabled)
    stop (self, MCP_HOST_SERVER_STATE_DISABLED);
  else if (!self->is_attached || (self->lazy && self->tools != NULL))
    stop (self, MCP_HOST_SERVER_STATE_IDLE);
  else
    start (self);
}

/* The object */

static void
mcp_host_server_finalize (GObject *object)
{
  McpHostServer *self = MCP_HOST_SERVER (object);

  mcp_timer_stop (&self->idle_timer);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_clear_object (&self->supervisor);
  g_clear_object (&self->client);
  g_clear_pointer (&self->target, mcp_target_free);
  g_clear_pointer (&self->tools, g_ptr_array_unref);
  g_ptr_array_unref (self->waiting);
  g_array_unref (self->sent_times);
  g_free (self->catalogue_path);
  g_free (self->instructions);
  g_free (self->stderr_tail);
  g_free (self->error);
  g_free (self->identity);
  g_free (self->name);

  G_OBJECT_CLASS (mcp_host_server_parent_class)->finalize (object);
}

static void
mcp_host_server_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpHostServer *self = MCP_HOST_SERVER (object);

  switch ((McpHostServerProperty) id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_STATE:
      g_value_set_enum (value, self->state);
      break;
    case PROP_ERROR:
      g_value_set_string (value, self->error);
      break;
    case PROP_INSTRUCTIONS:
      g_value_set_string (value, self->instructions);
      break;
    case PROP_ENABLED:
      g_value_set_boolean (value, self->enabled);
      break;
    case PROP_LAZY:
      g_value_set_boolean (value, self->lazy);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_host_server_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_ENABLED)
    mcp_host_server_set_enabled (MCP_HOST_SERVER (object), g_value_get_boolean (value));
  else if (id == PROP_LAZY)
    mcp_host_server_set_lazy (MCP_HOST_SERVER (object), g_value_get_boolean (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
mcp_host_server_class_init (McpHostServerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = mcp_host_server_finalize;
  object_class->get_property = mcp_host_server_get_property;
  object_class->set_property = mcp_host_server_set_property;

  /**
   * McpHostServer:name:
   *
   * What the user calls the server.
   *
   * Since: 1.2
   */
  properties[PROP_NAME] =
      g_param_spec_string ("name", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * McpHostServer:state:
   *
   * Whether it can be called.
   *
   * Since: 1.2
   */
  properties[PROP_STATE] =
      g_param_spec_enum ("state", NULL, NULL, MCP_TYPE_HOST_SERVER_STATE,
                         MCP_HOST_SERVER_STATE_IDLE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * McpHostServer:error:
   *
   * Why it last failed, until it is ready again.
   *
   * Since: 1.2
   */
  properties[PROP_ERROR] =
      g_param_spec_string ("error", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * McpHostServer:instructions:
   *
   * What it wants a model to know.
   *
   * Since: 1.2
   */
  properties[PROP_INSTRUCTIONS] = g_param_spec_string ("instructions", NULL, NULL, NULL,
                                                       G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * McpHostServer:enabled:
   *
   * Whether it runs and its tools are offered.
   *
   * Since: 1.2
   */
  properties[PROP_ENABLED] =
      g_param_spec_boolean ("enabled", NULL, NULL, TRUE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  /**
   * McpHostServer:lazy:
   *
   * Whether it offers the tools of its last run, starts at a call, and stops after two minutes
   * without one. It has to be set before the server is added to a host.
   *
   * Since: 1.2
   */
  properties[PROP_LAZY] =
      g_param_spec_boolean ("lazy", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpHostServer::tools-changed:
   *
   * Its tools were listed, or it was enabled or disabled.
   *
   * Since: 1.2
   */
  signals[SIGNAL_TOOLS_CHANGED] =
      g_signal_new ("tools-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                    NULL, G_TYPE_NONE, 0);

  /**
   * McpHostServer::client-created:
   * @self: the server
   * @client: a client that has not been opened
   *
   * Emitted before each start, for a handler to set properties and connect signals.
   *
   * Since: 1.2
   */
  signals[SIGNAL_CLIENT_CREATED] =
      g_signal_new ("client-created", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                    NULL, G_TYPE_NONE, 1, MCP_TYPE_CLIENT);
}

static void
mcp_host_server_init (McpHostServer *self)
{
  self->enabled = TRUE;
  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  self->sent_times = g_array_new (FALSE, FALSE, sizeof (gint64));
}

McpHostServer *
mcp_host_server_new_for_target (const char *name, McpTarget *target)
{
  McpHostServer *self = g_object_new (MCP_TYPE_HOST_SERVER, NULL);
  McpSupervisor *supervisor = mcp_supervisor_new (name, target->argv != NULL ? PING_SECONDS : 0);

  self->name = g_strdup (name);
  self->target = target;
  self->identity = mcp_target_dup_identity (target);
  self->lazy =
      target->manifest != NULL && mcp_json_get_boolean (target->manifest->settings, "lazy");
  self->timers = mcp_timer_queue_new (g_main_context_get_thread_default ());
  self->supervisor = supervisor;
  g_signal_connect_object (supervisor, "create-client", G_CALLBACK (on_create_client), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (supervisor, "ready", G_CALLBACK (on_ready), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (supervisor, "failed", G_CALLBACK (on_failed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (supervisor, "ended", G_CALLBACK (on_ended), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (supervisor, "is-busy", G_CALLBACK (on_is_busy), self, G_CONNECT_SWAPPED);
  return self;
}

/**
 * mcp_host_server_new_for_command:
 * @name: what the user calls it
 * @argv: (array zero-terminated=1) (element-type filename): the program and its arguments
 * @envp: (array zero-terminated=1) (element-type filename) (nullable): its whole environment, or
 *   `NULL` for [func@environ_new_for_session]
 * @cwd: (type filename) (nullable): its working directory
 *
 * Creates a server that is a child process.
 *
 * Returns: (transfer full): the server
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_server_new_for_command (const char *name,
                                 const char *const *argv,
                                 const char *const *envp,
                                 const char *cwd)
{
  McpTarget *target;

  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  target = g_new0 (McpTarget, 1);
  target->argv = g_strdupv ((char **) argv);
  target->envp = envp != NULL ? g_strdupv ((char **) envp) : mcp_environ_new_for_session ();
  target->cwd = g_strdup (cwd);
  return mcp_host_server_new_for_target (name, target);
}

/**
 * mcp_host_server_new_for_url:
 * @name: what the user calls it
 * @url: its address
 * @headers: (nullable): strings to send with each request, by name
 *
 * Creates a server that is reached as by [ctor@Client.new_for_url].
 *
 * Returns: (transfer full): the server
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_server_new_for_url (const char *name, const char *url, JsonObject *headers)
{
  McpTarget *target;

  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (url != NULL, NULL);

  target = g_new0 (McpTarget, 1);
  target->url = g_strdup (url);
  target->headers = headers != NULL ? json_object_ref (headers) : NULL;
  return mcp_host_server_new_for_target (name, target);
}

/**
 * mcp_host_server_new_for_application:
 * @name: what the user calls it
 * @application_id: an application that calls [method@Server.export]
 *
 * Creates a server that is an application. It is [property@HostServer:lazy].
 *
 * Returns: (transfer full): the server
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_server_new_for_application (const char *name, const char *application_id)
{
  McpHostServer *self;
  McpTarget *target;

  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (application_id != NULL, NULL);

  target = g_new0 (McpTarget, 1);
  target->application = g_strdup (application_id);
  self = mcp_host_server_new_for_target (name, target);
  self->lazy = TRUE;
  return self;
}

/**
 * mcp_host_server_get_name:
 * @self: a server
 *
 * Gets [property@HostServer:name].
 *
 * Returns: the name
 *
 * Since: 1.2
 */
const char *
mcp_host_server_get_name (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->name;
}

/**
 * mcp_host_server_get_state:
 * @self: a server
 *
 * Gets [property@HostServer:state].
 *
 * Returns: the state
 *
 * Since: 1.2
 */
McpHostServerState
mcp_host_server_get_state (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), MCP_HOST_SERVER_STATE_IDLE);

  return self->state;
}

/**
 * mcp_host_server_get_error:
 * @self: a server
 *
 * Gets [property@HostServer:error].
 *
 * Returns: (nullable): the message
 *
 * Since: 1.2
 */
const char *
mcp_host_server_get_error (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->error;
}

/**
 * mcp_host_server_get_instructions:
 * @self: a server
 *
 * Gets [property@HostServer:instructions].
 *
 * Returns: (nullable): the text
 *
 * Since: 1.2
 */
const char *
mcp_host_server_get_instructions (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->instructions;
}

/**
 * mcp_host_server_get_enabled:
 * @self: a server
 *
 * Gets [property@HostServer:enabled].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_get_enabled (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), FALSE);

  return self->enabled;
}

/**
 * mcp_host_server_get_lazy:
 * @self: a server
 *
 * Gets [property@HostServer:lazy].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_get_lazy (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), FALSE);

  return self->lazy;
}

/**
 * mcp_host_server_get_client:
 * @self: a server
 *
 * Gets the connection, for resources and prompts. A tool that is called on it needs no approval.
 *
 * Returns: (transfer none) (nullable): the client, while the server is ready
 *
 * Since: 1.2
 */
McpClient *
mcp_host_server_get_client (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->state == MCP_HOST_SERVER_STATE_READY ? self->client : NULL;
}

/**
 * mcp_host_server_dup_stderr_tail:
 * @self: a server
 *
 * Gets the last lines that its child, or the one before, wrote to standard error.
 *
 * Returns: (transfer full) (nullable): the lines
 *
 * Since: 1.2
 */
char *
mcp_host_server_dup_stderr_tail (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->client != NULL ? mcp_client_dup_stderr_tail (self->client)
                              : g_strdup (self->stderr_tail);
}

/**
 * mcp_host_server_set_enabled:
 * @self: a server
 * @enabled: the new value
 *
 * Sets [property@HostServer:enabled].
 *
 * Since: 1.2
 */
void
mcp_host_server_set_enabled (McpHostServer *self, gboolean enabled)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));

  if (self->enabled == !!enabled)
    return;

  self->enabled = !!enabled;
  set_text (self, PROP_ERROR, &self->error, NULL);
  settle (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ENABLED]);
  g_signal_emit (self, signals[SIGNAL_TOOLS_CHANGED], 0);
}

/**
 * mcp_host_server_set_lazy:
 * @self: a server that is in no host
 * @lazy: the new value
 *
 * Sets [property@HostServer:lazy].
 *
 * Since: 1.2
 */
void
mcp_host_server_set_lazy (McpHostServer *self, gboolean lazy)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));
  g_return_if_fail (!self->is_attached);

  if (self->lazy == !!lazy)
    return;

  self->lazy = !!lazy;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LAZY]);
}

/**
 * mcp_host_server_restart:
 * @self: a server
 *
 * Ends the server if it runs, and starts it now, unless it is disabled.
 *
 * Since: 1.2
 */
void
mcp_host_server_restart (McpHostServer *self)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));

  if (!self->enabled || !self->is_attached)
    return;

  mcp_timer_stop (&self->idle_timer);
  mcp_supervisor_stop (self->supervisor);
  mcp_supervisor_note_success (self->supervisor);
  start (self);
}

static void
on_logged_in (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpHostServer *self = MCP_HOST_SERVER (source);
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      set_text (self, PROP_ERROR, &self->error, error->message);
      g_task_return_error (task, error);
      return;
    }

  mcp_host_server_restart (self);
  g_task_return_boolean (task, TRUE);
}

/**
 * mcp_host_server_log_in_async:
 * @self: a server that has a URL
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called with the outcome
 * @user_data: data for @callback
 *
 * Has the user log in with OAuth in the default browser, and then restarts the server. The login is
 * kept where `mcp-glib login` keeps its own.
 *
 * Since: 1.2
 */
void
mcp_host_server_log_in_async (McpHostServer *self,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  g_autoptr (GTask) login = NULL;
  const McpHttpSupport *http;
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (MCP_IS_HOST_SERVER (self));
  g_return_if_fail (self->target->url != NULL);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_host_server_log_in_async);
  login = g_task_new (self, cancellable, on_logged_in, task);

  http = mcp_http_support_load (&error);
  if (http != NULL)
    http->log_in (self->target->url, login);
  else
    g_task_return_error (login, error);
}

/**
 * mcp_host_server_log_in_finish:
 * @self: a server
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@HostServer.log_in_async].
 *
 * Returns: whether the user has logged in
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_log_in_finish (McpHostServer *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/* For the host */

const McpTarget *
mcp_host_server_get_target (McpHostServer *self)
{
  return self->target;
}

const char *
mcp_host_server_get_identity (McpHostServer *self)
{
  return self->identity;
}

GPtrArray *
mcp_host_server_get_tools (McpHostServer *self)
{
  return self->enabled ? self->tools : NULL;
}

McpSupervisor *
mcp_host_server_get_supervisor (McpHostServer *self)
{
  return self->supervisor;
}

gboolean
mcp_host_server_has_client (McpHostServer *self, McpClient *client)
{
  return self->client == client;
}

gboolean
mcp_host_server_is_attached (McpHostServer *self)
{
  return self->is_attached;
}

void
mcp_host_server_attach (McpHostServer *self, const char *state_directory)
{
  self->is_attached = TRUE;
  if (self->lazy && state_directory != NULL && self->target->error == NULL)
    {
      g_free (self->catalogue_path);
      self->catalogue_path =
          g_strdup_printf ("%s/catalogues/%.32s.json", state_directory, self->identity);
      recall_catalogue (self);
    }

  settle (self);
}

void
mcp_host_server_detach (McpHostServer *self)
{
  self->is_attached = FALSE;
  settle (self);
}

static gboolean
on_wait_cancelled (GCancellable *cancellable, gpointer task)
{
  McpHostServer *self = g_task_get_source_object (task);
  g_autoptr (GTask) guard = g_object_ref (task);

  if (g_ptr_array_remove (self->waiting, task))
    g_task_return_error_if_cancelled (guard);
  return G_SOURCE_REMOVE;
}

static void
drop_source (gpointer source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

void
mcp_host_server_wait_async (McpHostServer *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  gboolean is_stopped = mcp_supervisor_get_state (self->supervisor) == MCP_SUPERVISOR_STATE_STOPPED;
  GSource *source;

  g_task_set_source_tag (task, mcp_host_server_wait_async);
  if (self->state == MCP_HOST_SERVER_STATE_READY)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  if (!self->is_attached || !self->enabled ||
      mcp_supervisor_get_delay (self->supervisor) > RESTART_PATIENCE)
    {
      fail_waiter (self, task);
      return;
    }

  source = g_cancellable_source_new (cancellable);
  g_source_set_callback (source, G_SOURCE_FUNC (on_wait_cancelled), task, NULL);
  g_source_attach (source, g_task_get_context (task));
  g_task_set_task_data (task, source, drop_source);
  g_ptr_array_add (self->waiting, g_steal_pointer (&task));
  if (is_stopped)
    start (self);
}

gboolean
mcp_host_server_wait_finish (McpHostServer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gint64
mcp_host_server_begin_call (McpHostServer *self)
{
  gint64 now = g_get_monotonic_time ();

  mcp_timer_stop (&self->idle_timer);
  g_array_append_val (self->sent_times, now);
  return now;
}

void
mcp_host_server_end_call (McpHostServer *self, gint64 sent_time, const GError *error)
{
  guint i = 0;

  while (g_array_index (self->sent_times, gint64, i) != sent_time)
    i++;
  g_array_remove_index (self->sent_times, i);
  await_idle (self);

  if (error == NULL)
    mcp_supervisor_note_success (self->supervisor);
  else if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT) ||
           g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_STALLED))
    mcp_supervisor_suspect (self->supervisor, sent_time);
  else if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED) &&
           self->state == MCP_HOST_SERVER_STATE_READY)
    mcp_supervisor_fail (self->supervisor, error);
}
