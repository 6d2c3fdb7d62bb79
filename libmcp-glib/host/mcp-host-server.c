/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-host-server-private.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-client-error.h"
#include "client/mcp-http-support-private.h"
#include "host/mcp-catalogue-cache-private.h"
#include "host/mcp-list-reader-private.h"
#include "host/mcp-supervisor-private.h"
#include "plugin/mcp-plugin-private.h"
#include "runtime/mcp-environ.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-workers-private.h"

#define START_SECONDS 30
#define PING_SECONDS 3
#define IDLE_SECONDS 120
/* A call waits for a restart that is no further away than this. */
#define RESTART_PATIENCE 5.0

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
  double idle_timeout; /* negative until it is set */
  GStrv audiences;
  gboolean has_all_lists; /* and not only that of tools */

  McpHostServerState state;
  char *error;
  char *stderr_tail;
  McpRemoteCatalogue catalogue;
  gboolean awaits_lists; /* of a start that was asked for */
  gboolean listing;

  gboolean is_attached;
  gboolean is_draining; /* it is detached, but runs until its calls have ended */
  McpTimerQueue *timers;
  McpTimer idle_timer;
  McpSupervisor *supervisor;
  McpClient *client;        /* the latest, from its creation until it has ended */
  McpListReader *reader;    /* while that is open */
  McpCatalogueCache *cache; /* or NULL */
  GPtrArray *waiting;       /* GTask, for it to be ready */
  GPtrArray *ending;        /* GTask, for nothing to be left */

  /* For a sandbox. The last two are the worker's while it is wrapping. */
  McpWorkers workers;
  GPtrArray *private_paths;
  gboolean is_wrapping;
  GStrv wrapped;
  GError *wrap_error;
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
  PROP_LISTING,
  PROP_LAZY,
} McpHostServerProperty;

enum
{
  SIGNAL_CHECK_START,
  SIGNAL_CLIENT_CREATED,
  SIGNAL_INTRODUCED,
  SIGNAL_LISTED,
  SIGNAL_FAILED,
  N_SIGNALS
};

static GParamSpec *properties[PROP_LAZY + 1];
static guint signals[N_SIGNALS];

static void
set_error (McpHostServer *self, const char *message)
{
  if (g_strcmp0 (self->error, message) == 0)
    return;

  g_free (self->error);
  self->error = g_strdup (message);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ERROR]);
}

static void
update_listing (McpHostServer *self)
{
  gboolean listing =
      self->awaits_lists || (self->reader != NULL && mcp_list_reader_is_busy (self->reader));

  if (self->listing == listing)
    return;

  self->listing = listing;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LISTING]);
}

static void
check_ended (gpointer server)
{
  McpHostServer *self = server;

  while (self->ending->len > 0 && !mcp_supervisor_is_running (self->supervisor) &&
         (self->cache == NULL || !mcp_catalogue_cache_is_saving (self->cache)))
    {
      g_autoptr (GTask) task = g_ptr_array_steal_index (self->ending, 0);

      g_task_return_boolean (task, TRUE);
    }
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
wrap_in_thread (gpointer server)
{
  McpHostServer *self = server;
  McpTarget *target = self->target;

  g_clear_pointer (&self->wrapped, g_strfreev);
  g_clear_error (&self->wrap_error);
  if (mcp_sandbox_check (target->sandbox, &self->wrap_error))
    self->wrapped =
        mcp_sandbox_wrap (target->sandbox, (const char *const *) self->private_paths->pdata,
                          target->cwd, (const char *const *) target->argv, &self->wrap_error);
}

static void
on_wrapped (gpointer server)
{
  McpHostServer *self = server;

  self->is_wrapping = FALSE;
  if (self->state == MCP_HOST_SERVER_STATE_STARTING)
    mcp_supervisor_start (self->supervisor);
}

static void
start (McpHostServer *self)
{
  if (self->target->sandbox == NULL)
    mcp_supervisor_start (self->supervisor);
  else if (!self->is_wrapping)
    mcp_workers_run (&self->workers, g_main_context_get_thread_default (), self, wrap_in_thread,
                     on_wrapped, self);

  self->is_wrapping = self->target->sandbox != NULL;
  self->awaits_lists = TRUE;
  set_state (self, MCP_HOST_SERVER_STATE_STARTING);
  update_listing (self);
}

static void
disconnect (McpHostServer *self)
{
  mcp_timer_stop (&self->idle_timer);
  g_clear_pointer (&self->reader, mcp_list_reader_free);
  self->awaits_lists = FALSE;
}

static void
stop (McpHostServer *self, McpHostServerState state)
{
  g_autoptr (McpHostServer) guard = g_object_ref (self);

  disconnect (guard);
  self->is_draining = FALSE;
  mcp_supervisor_stop (self->supervisor);
  set_state (self, state);
  update_listing (self);
  check_ended (self);
}

static void
on_idle (gpointer self)
{
  stop (self, MCP_HOST_SERVER_STATE_IDLE);
}

static void
await_idle (McpHostServer *self)
{
  double seconds = self->idle_timeout >= 0 ? self->idle_timeout
                   : self->lazy
                       ? mcp_target_get_seconds (self->target, "idle_timeout", IDLE_SECONDS)
                       : 0;

  if (self->state != MCP_HOST_SERVER_STATE_READY || mcp_supervisor_has_calls (self->supervisor) ||
      (seconds == 0 && !self->is_draining))
    mcp_timer_stop (&self->idle_timer);
  else
    mcp_timer_start (&self->idle_timer, self->timers,
                     g_get_monotonic_time () +
                         mcp_seconds_to_span (self->is_draining ? 0 : seconds),
                     on_idle, self);
}

/* Goes to the state that its properties call for. */
static void
settle (McpHostServer *self)
{
  if (!self->enabled)
    stop (self, MCP_HOST_SERVER_STATE_DISABLED);
  else if (!self->is_attached || (self->lazy && self->catalogue.lists[MCP_LIST_KIND_TOOLS] != NULL))
    stop (self, MCP_HOST_SERVER_STATE_IDLE);
  else if (!self->lazy || self->cache == NULL || !mcp_catalogue_cache_is_recalling (self->cache))
    start (self);
  else
    {
      self->awaits_lists = TRUE;
      set_state (self, MCP_HOST_SERVER_STATE_STARTING);
      update_listing (self);
    }
}

/* The catalogue */

static void
announce_introduction (McpHostServer *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INSTRUCTIONS]);
  g_signal_emit (self, signals[SIGNAL_INTRODUCED], 0);
}

static gboolean
is_under_way (McpHostServer *self)
{
  return self->is_wrapping || !mcp_supervisor_is_stopped (self->supervisor);
}

static void
on_recalled (gpointer server, McpRemoteCatalogue *recalled)
{
  McpHostServer *self = server;

  if (self->catalogue.protocol_version == NULL && recalled->protocol_version != NULL)
    {
      self->catalogue = *recalled;
      *recalled = (McpRemoteCatalogue){ NULL };
      announce_introduction (self);
      for (McpListKind kind = 0; kind < MCP_N_LIST_KINDS; kind++)
        if (self->catalogue.lists[kind] != NULL)
          g_signal_emit (self, signals[SIGNAL_LISTED], 0, kind, NULL);
    }

  if (self->state == MCP_HOST_SERVER_STATE_STARTING && !is_under_way (self))
    settle (self);
}

static void
on_listed (gpointer server, McpListKind kind, GPtrArray *features, const GError *error)
{
  g_autoptr (McpHostServer) self = g_object_ref (server);
  gboolean makes_ready = kind == MCP_LIST_KIND_TOOLS && self->state != MCP_HOST_SERVER_STATE_READY;

  if (error != NULL &&
      (makes_ready || g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED)))
    {
      mcp_supervisor_fail (self->supervisor, error);
      return;
    }

  if (features != NULL)
    mcp_remote_catalogue_take_list (&self->catalogue, kind, features);
  if (self->cache != NULL && (self->lazy || makes_ready))
    mcp_catalogue_cache_save (self->cache, &self->catalogue);
  g_signal_emit (self, signals[SIGNAL_LISTED], 0, kind, error);

  if (makes_ready && self->reader != NULL)
    {
      set_error (self, NULL);
      set_state (self, MCP_HOST_SERVER_STATE_READY);
      await_idle (self);
    }

  update_listing (self);
}

static void
read_list (McpHostServer *self, McpListKind kind)
{
  if (self->reader != NULL && (kind == MCP_LIST_KIND_TOOLS || self->has_all_lists))
    mcp_list_reader_read (self->reader, kind);
}

static void
on_list_changed (McpHostServer *self, McpListKind kind)
{
  read_list (self, kind);
  if (kind == MCP_LIST_KIND_RESOURCES)
    read_list (self, MCP_LIST_KIND_TEMPLATES);
  update_listing (self);
}

/* Supervision */

static McpClient *
create_client (gpointer server, GError **error)
{
  McpHostServer *self = server;
  GError *refusal = NULL;
  McpClient *client;

  if (self->wrap_error != NULL)
    refusal = g_error_copy (self->wrap_error);
  else
    g_signal_emit (self, signals[SIGNAL_CHECK_START], 0, &refusal);

  if (refusal != NULL)
    {
      g_propagate_error (error, refusal);
      return NULL;
    }

  client = mcp_target_create_client (self->target, (const char *const *) self->wrapped, error);
  if (client == NULL)
    return NULL;

  g_set_object (&self->client, client);
  g_signal_connect_object (client, "list-changed", G_CALLBACK (on_list_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_emit (self, signals[SIGNAL_CLIENT_CREATED], 0, client);
  if (self->state == MCP_HOST_SERVER_STATE_FAILED)
    set_state (self, MCP_HOST_SERVER_STATE_STARTING);
  return client;
}

static void
on_opened (gpointer server)
{
  McpHostServer *self = server;

  self->reader = mcp_list_reader_new (
      self->client, mcp_target_get_seconds (self->target, "start_timeout", START_SECONDS),
      on_listed, self);
  for (McpListKind kind = 0; kind < MCP_N_LIST_KINDS; kind++)
    read_list (self, kind);
  self->awaits_lists = FALSE;

  mcp_remote_catalogue_take_introduction (&self->catalogue, self->client);
  announce_introduction (self);
  update_listing (self);
}

static gboolean
can_pass (const GError *error)
{
  return error->domain == MCP_CLIENT_ERROR || error->domain == MCP_PROTOCOL_ERROR ||
         g_error_matches (error, MCP_ERROR, MCP_ERROR_OVERLOADED);
}

static void
on_failed (gpointer server, const GError *error)
{
  McpHostServer *self = server;
  gboolean was_ready = self->state == MCP_HOST_SERVER_STATE_READY;

  disconnect (self);
  set_error (self, error->message);

  /* An application that the user has closed stays closed. */
  if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED))
    stop (self, MCP_HOST_SERVER_STATE_NEEDS_LOGIN);
  else if (self->is_draining || (self->lazy && was_ready))
    stop (self, MCP_HOST_SERVER_STATE_IDLE);
  else if (self->lazy || !can_pass (error) || self->target->application != NULL)
    stop (self, MCP_HOST_SERVER_STATE_FAILED);
  else
    set_state (self, MCP_HOST_SERVER_STATE_FAILED);

  update_listing (self);
  g_signal_emit (self, signals[SIGNAL_FAILED], 0, error);
}

static void
on_ended (gpointer server, McpClient *client)
{
  McpHostServer *self = server;

  if (client == self->client)
    {
      g_free (self->stderr_tail);
      self->stderr_tail = mcp_client_dup_stderr_tail (client);
      g_clear_object (&self->client);
    }

  check_ended (self);
}

/* The object */

static void
mcp_host_server_finalize (GObject *object)
{
  McpHostServer *self = MCP_HOST_SERVER (object);

  mcp_timer_stop (&self->idle_timer);
  g_clear_pointer (&self->reader, mcp_list_reader_free);
  g_clear_pointer (&self->supervisor, mcp_supervisor_free);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_clear_pointer (&self->cache, mcp_catalogue_cache_free);
  g_clear_object (&self->client);
  g_clear_pointer (&self->target, mcp_target_free);
  mcp_remote_catalogue_clear (&self->catalogue);
  mcp_workers_clear (&self->workers);
  g_ptr_array_unref (self->waiting);
  g_ptr_array_unref (self->ending);
  g_ptr_array_unref (self->private_paths);
  g_strfreev (self->wrapped);
  g_clear_error (&self->wrap_error);
  g_strfreev (self->audiences);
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
      g_value_set_string (value, self->catalogue.instructions);
      break;
    case PROP_ENABLED:
      g_value_set_boolean (value, self->enabled);
      break;
    case PROP_LISTING:
      g_value_set_boolean (value, self->listing);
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
   * McpHostServer:listing:
   *
   * Whether lists are about to come: it was told to start, or has said that one has changed.
   *
   * Since: 1.2
   */
  properties[PROP_LISTING] = g_param_spec_boolean ("listing", NULL, NULL, FALSE,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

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
   * McpHostServer::check-start:
   *
   * Asks before each start. After %MCP_ERROR_OVERLOADED the start is tried again later.
   *
   * Returns: (transfer full) (nullable): why the server may not start now
   *
   * Since: 1.2
   */
  signals[SIGNAL_CHECK_START] =
      g_signal_new ("check-start", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                    g_signal_accumulator_first_wins, NULL, NULL, G_TYPE_ERROR, 0);

  /**
   * McpHostServer::introduced:
   *
   * Its revision, capabilities and instructions have come, from it or from its last run.
   *
   * Since: 1.2
   */
  signals[SIGNAL_INTRODUCED] =
      g_signal_new ("introduced", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 0);

  /**
   * McpHostServer::listed:
   * @self: the server
   * @kind: which list
   * @error: (nullable): why the list stays as it was
   *
   * One of its lists was read, or recalled from its last run.
   *
   * Since: 1.2
   */
  signals[SIGNAL_LISTED] =
      g_signal_new ("listed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, MCP_TYPE_LIST_KIND, G_TYPE_ERROR);

  /**
   * McpHostServer::failed:
   * @self: the server
   * @error: the cause
   *
   * A start has failed, or the connection was lost.
   *
   * Since: 1.2
   */
  signals[SIGNAL_FAILED] = g_signal_new ("failed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);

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
  self->ending = g_ptr_array_new_with_free_func (g_object_unref);
  self->private_paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->idle_timeout = -1;
}

McpHostServer *
mcp_host_server_new_for_target (const char *name, McpTarget *target)
{
  static const McpSupervisorEvents events = { create_client, on_opened, on_failed, on_ended };
  McpHostServer *self = g_object_new (MCP_TYPE_HOST_SERVER, NULL);
  McpManifest *manifest = target->manifest;

  self->name = g_strdup (name);
  self->target = target;
  self->identity = mcp_target_dup_identity (target);
  self->lazy = manifest != NULL && mcp_json_get_boolean (manifest->settings, "lazy");
  if (manifest != NULL && manifest->path != NULL)
    g_ptr_array_add (self->private_paths, g_strdup (manifest->path));

  self->timers = mcp_timer_queue_new (g_main_context_get_thread_default ());
  self->supervisor = mcp_supervisor_new (
      self->name, self->timers, mcp_target_get_seconds (target, "start_timeout", START_SECONDS),
      target->argv != NULL ? mcp_target_get_seconds (target, "ping_timeout", PING_SECONDS) : 0,
      &events, self);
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

  return self->catalogue.instructions;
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
  set_error (self, NULL);
  settle (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ENABLED]);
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

  disconnect (self);
  mcp_supervisor_stop (self->supervisor);
  mcp_supervisor_forget_failures (self->supervisor);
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
      set_error (self, error->message);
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

/* For programs that pass calls on by themselves */

/**
 * mcp_host_server_new_for_plugin:
 * @plugin: a plugin whose settings have a `command` or a `url`, as those of the proxy do
 * @error: return location for an error
 *
 * Creates the server that a plugin's settings describe. It keeps all four of its lists up to date,
 * and not only that of tools.
 *
 * Returns: (transfer full): the server, or `NULL` if the settings are faulty
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_server_new_for_plugin (McpPlugin *plugin, GError **error)
{
  g_autoptr (McpTarget) target = NULL;
  g_auto (GStrv) private_paths = NULL;
  McpHostServer *self;

  g_return_val_if_fail (MCP_IS_PLUGIN (plugin), NULL);

  target = mcp_target_new_for_manifest (mcp_plugin_get_manifest (plugin));
  if (target->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&target->error));
      return NULL;
    }

  self = mcp_host_server_new_for_target (mcp_plugin_get_name (plugin), g_steal_pointer (&target));
  self->has_all_lists = TRUE;
  private_paths = mcp_plugin_dup_private_paths (plugin);
  for (char **path = private_paths; *path != NULL; path++)
    g_ptr_array_add (self->private_paths, g_strdup (*path));

  return self;
}

/**
 * mcp_host_server_set_audiences:
 * @self: a server that has not been in a host
 * @audiences: (array zero-terminated=1): one or more names
 *
 * Keeps apart what the server tells different users. It is remembered for the first of @audiences,
 * and recalled from the first for which anything was.
 *
 * Since: 1.2
 */
void
mcp_host_server_set_audiences (McpHostServer *self, const char *const *audiences)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));
  g_return_if_fail (audiences != NULL && audiences[0] != NULL);

  g_strfreev (self->audiences);
  self->audiences = g_strdupv ((char **) audiences);
}

/**
 * mcp_host_server_set_idle_timeout:
 * @self: a server
 * @seconds: how long it may be without a call, or 0 for ever
 *
 * Has the server stopped when it is idle, whether or not it is [property@HostServer:lazy].
 *
 * Since: 1.2
 */
void
mcp_host_server_set_idle_timeout (McpHostServer *self, double seconds)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));
  g_return_if_fail (seconds >= 0);

  self->idle_timeout = seconds;
  await_idle (self);
}

/**
 * mcp_host_server_get_listing:
 * @self: a server
 *
 * Gets [property@HostServer:listing].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_get_listing (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), FALSE);

  return self->listing;
}

/**
 * mcp_host_server_get_protocol_version:
 * @self: a server
 *
 * Gets the revision that it spoke last.
 *
 * Returns: (nullable): the revision, from [signal@HostServer::introduced] on
 *
 * Since: 1.2
 */
const char *
mcp_host_server_get_protocol_version (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->catalogue.protocol_version;
}

/**
 * mcp_host_server_get_capabilities:
 * @self: a server
 *
 * Gets the `ServerCapabilities` that it declared last.
 *
 * Returns: (transfer none) (nullable): the object
 *
 * Since: 1.2
 */
JsonNode *
mcp_host_server_get_capabilities (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);

  return self->catalogue.capabilities;
}

/**
 * mcp_host_server_get_features:
 * @self: a server
 * @kind: which list
 *
 * Gets one of its lists as it gave it, whatever its entry includes or excludes.
 *
 * Returns: (transfer none) (element-type McpFeature) (nullable): the list if it is known, which is
 *   valid until the next [signal@HostServer::listed] of that kind
 *
 * Since: 1.2
 */
GPtrArray *
mcp_host_server_get_features (McpHostServer *self, McpListKind kind)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), NULL);
  g_return_val_if_fail (kind < MCP_N_LIST_KINDS, NULL);

  return self->catalogue.lists[kind];
}

/**
 * mcp_host_server_wake:
 * @self: a server
 * @error: return location for why it is down
 *
 * Starts the server if it does not run.
 *
 * Returns: whether it is ready or may be soon, so that a call can wait for it
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_wake (McpHostServer *self, GError **error)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), FALSE);

  if (self->state == MCP_HOST_SERVER_STATE_READY)
    return TRUE;

  if (!self->is_attached || !self->enabled)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, _ ("The server is stopped"));
      return FALSE;
    }

  if (mcp_supervisor_get_delay (self->supervisor) > RESTART_PATIENCE)
    {
      g_propagate_error (error, g_error_copy (mcp_supervisor_get_failure (self->supervisor)));
      return FALSE;
    }

  if (!is_under_way (self))
    start (self);
  return TRUE;
}

/**
 * mcp_host_server_rest:
 * @self: a server
 *
 * Ends the server now, as if it had been idle. Its lists stay, and the next call starts it again.
 *
 * Since: 1.2
 */
void
mcp_host_server_rest (McpHostServer *self)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));

  if (self->enabled)
    stop (self, MCP_HOST_SERVER_STATE_IDLE);
}

/**
 * mcp_host_server_begin_call:
 * @self: a server
 *
 * Says that a request is being made on [method@HostServer.get_client], so that the server does not
 * count as idle.
 *
 * Returns: the time, for [method@HostServer.end_call]
 *
 * Since: 1.2
 */
gint64
mcp_host_server_begin_call (McpHostServer *self)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), 0);

  mcp_timer_stop (&self->idle_timer);
  return mcp_supervisor_begin_call (self->supervisor);
}

/**
 * mcp_host_server_end_call:
 * @self: a server
 * @sent_time: what [method@HostServer.begin_call] gave
 * @error: (nullable): how the request failed
 *
 * Says that a request has ended. After a timeout or a cancellation a child is pinged, and is
 * started again if it does not answer and no older call may be what keeps it busy.
 *
 * Since: 1.2
 */
void
mcp_host_server_end_call (McpHostServer *self, gint64 sent_time, const GError *error)
{
  g_return_if_fail (MCP_IS_HOST_SERVER (self));

  mcp_supervisor_end_call (self->supervisor, sent_time, error);
  await_idle (self);
}

/**
 * mcp_host_server_suspect:
 * @self: a server
 * @sent_time: what [method@HostServer.begin_call] gave for a request that is overdue
 * @due_time: the monotonic time at which it should have ended
 *
 * Pings the server as [method@HostServer.end_call] does, for a request that goes on.
 *
 * Returns: whether the server seems to hang: it has answered no ping since @due_time, and the one
 *   from an earlier call of this has been out for most of a second
 *
 * Since: 1.2
 */
gboolean
mcp_host_server_suspect (McpHostServer *self, gint64 sent_time, gint64 due_time)
{
  g_return_val_if_fail (MCP_IS_HOST_SERVER (self), FALSE);

  return mcp_supervisor_suspect (self->supervisor, sent_time, due_time);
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
  static const McpCatalogueCacheEvents events = { on_recalled, check_ended };
  static const char *const anyone[] = { "", NULL };

  self->is_attached = TRUE;
  self->is_draining = FALSE;
  if (state_directory != NULL && self->cache == NULL && self->target->error == NULL &&
      !self->is_wrapping)
    {
      g_autofree char *folder =
          g_strdup_printf ("%s/catalogues/%.32s", state_directory, self->identity);
      g_autofree char *details = mcp_target_dup_details (self->target);

      g_ptr_array_add (self->private_paths, g_strdup (state_directory));
      self->cache =
          mcp_catalogue_cache_new (folder, details, (const char *const *) self->audiences ?: anyone,
                                   self->lazy, &events, self);
    }

  settle (self);
}

void
mcp_host_server_detach (McpHostServer *self, gboolean drain)
{
  self->is_attached = FALSE;
  self->is_draining = drain && self->state == MCP_HOST_SERVER_STATE_READY &&
                      mcp_supervisor_has_calls (self->supervisor);
  if (!self->is_draining)
    settle (self);
}

void
mcp_host_server_await_end (McpHostServer *self, GTask *task)
{
  g_ptr_array_add (self->ending, task);
  check_ended (self);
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
  GSource *source;

  g_task_set_source_tag (task, mcp_host_server_wait_async);
  if (self->state == MCP_HOST_SERVER_STATE_READY)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  if (!mcp_host_server_wake (self, NULL))
    {
      fail_waiter (self, task);
      return;
    }

  source = g_cancellable_source_new (cancellable);
  g_source_set_callback (source, G_SOURCE_FUNC (on_wait_cancelled), task, NULL);
  g_source_attach (source, g_task_get_context (task));
  g_task_set_task_data (task, source, drop_source);
  g_ptr_array_add (self->waiting, g_steal_pointer (&task));
}

gboolean
mcp_host_server_wait_finish (McpHostServer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
