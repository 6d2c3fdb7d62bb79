/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-host-private.h"

#include <glib/gi18n-lib.h>

#include "host/mcp-host-server-private.h"
#include "host/mcp-host-tool-private.h"
#include "host/mcp-permissions-private.h"
#include "host/mcp-server-file-private.h"
#include "runtime/mcp-completion-private.h"

/**
 * McpHost:
 *
 * The servers of an application, as a list of [class@HostServer], with one catalogue of their tools
 * and the user's consent to each call.
 *
 * ```c
 * g_autoptr (McpHost) host = mcp_host_new (state_directory);
 *
 * g_signal_connect (host, "approve", G_CALLBACK (on_approve), window);
 * mcp_host_add_file (host, "mcp.json", &error);
 * mcp_host_call_tool_async (host, "git__git_status", arguments, NULL, NULL, on_called, NULL);
 * ```
 *
 * It and its servers are used from the main context on which they were created.
 *
 * Since: 1.2
 */
struct _McpHost
{
  GObject parent_instance;

  char *state_directory;
  McpPermission default_permission;
  McpPermissions *permissions;
  GArray *question_kinds;

  GPtrArray *servers;
  GPtrArray *files;          /* McpServerFile */
  GListStore *tools;         /* McpHostTool, in the order of their servers; made on demand */
  GHashTable *tools_by_name; /* which the store owns */
  GPtrArray *ending;         /* servers that were removed, until nothing is left of them */
  GCancellable *disposed;
  GPtrArray *waiting; /* GTask */
  GPtrArray *closing; /* GTask */
};

static void mcp_host_list_model_init (GListModelInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (McpHost,
                               mcp_host,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, mcp_host_list_model_init))

typedef enum
{
  PROP_STATE_DIRECTORY = 1,
  PROP_DEFAULT_PERMISSION,
} McpHostProperty;

enum
{
  SIGNAL_APPROVE,
  SIGNAL_QUESTION,
  SIGNAL_PROGRESS,
  SIGNAL_PERMISSIONS_CHANGED,
  SIGNAL_PROBLEM,
  N_SIGNALS
};

static GParamSpec *properties[PROP_DEFAULT_PERMISSION + 1];
static guint signals[N_SIGNALS];

static GType
mcp_host_get_item_type (GListModel *model)
{
  return MCP_TYPE_HOST_SERVER;
}

static guint
mcp_host_get_n_items (GListModel *model)
{
  return MCP_HOST (model)->servers->len;
}

static gpointer
mcp_host_get_item (GListModel *model, guint position)
{
  GPtrArray *servers = MCP_HOST (model)->servers;

  return position < servers->len ? g_object_ref (servers->pdata[position]) : NULL;
}

static void
mcp_host_list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = mcp_host_get_item_type;
  interface->get_n_items = mcp_host_get_n_items;
  interface->get_item = mcp_host_get_item;
}

void
mcp_host_report_problem (McpHost *self, const char *message)
{
  if (g_signal_has_handler_pending (self, signals[SIGNAL_PROBLEM], 0, FALSE))
    g_signal_emit (self, signals[SIGNAL_PROBLEM], 0, message);
  else
    g_message ("%s", message);
}

static void
complete_all (GPtrArray **tasks)
{
  g_autoptr (GPtrArray) done = *tasks;

  *tasks = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < done->len; i++)
    g_task_return_boolean (done->pdata[i], TRUE);
}

static void
check_settled (McpHost *self)
{
  for (guint i = 0; i < self->servers->len; i++)
    if (mcp_host_server_get_state (self->servers->pdata[i]) == MCP_HOST_SERVER_STATE_STARTING &&
        mcp_host_server_get_error (self->servers->pdata[i]) == NULL)
      return;

  complete_all (&self->waiting);
}

/* The catalogue */

static McpHostServer *
get_server_of_tool (McpHost *self, guint position)
{
  g_autoptr (McpHostTool) tool = g_list_model_get_item (G_LIST_MODEL (self->tools), position);

  return tool != NULL ? mcp_host_tool_get_server (tool) : NULL;
}

/* Where the entries of @server start, or would. */
static guint
find_first_tool (McpHost *self, McpHostServer *server)
{
  guint position = 0;

  for (guint i = 0; self->servers->pdata[i] != server; i++)
    while (get_server_of_tool (self, position) == self->servers->pdata[i])
      position++;

  return position;
}

static void
replace_tools (McpHost *self, McpHostServer *server, GPtrArray *tools)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);
  McpManifest *manifest = mcp_host_server_get_target (server)->manifest;
  guint first = find_first_tool (self, server);
  guint n_old = 0;

  for (; get_server_of_tool (self, first + n_old) == server; n_old++)
    {
      g_autoptr (McpHostTool) old =
          g_list_model_get_item (G_LIST_MODEL (self->tools), first + n_old);

      g_hash_table_remove (self->tools_by_name, mcp_host_tool_get_name (old));
    }

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    {
      g_autoptr (McpHostTool) entry = mcp_host_tool_new (server, tools->pdata[i]);

      if (g_hash_table_contains (self->tools_by_name, mcp_host_tool_get_name (entry)) ||
          (manifest != NULL &&
           !mcp_manifest_wants_tool (manifest, mcp_feature_get_name (tools->pdata[i]), FALSE)))
        continue;

      g_hash_table_insert (self->tools_by_name, (char *) mcp_host_tool_get_name (entry), entry);
      g_ptr_array_add (entries, g_steal_pointer (&entry));
    }

  g_list_store_splice (self->tools, first, n_old, entries->pdata, entries->len);
}

static void
update_tools (McpHost *self, McpHostServer *server)
{
  if (self->tools != NULL)
    replace_tools (self, server,
                   mcp_host_server_get_enabled (server)
                       ? mcp_host_server_get_features (server, MCP_LIST_KIND_TOOLS)
                       : NULL);
}

static void
on_listed (McpHostServer *server, McpListKind kind, const GError *error, McpHost *self)
{
  if (kind == MCP_LIST_KIND_TOOLS && error == NULL)
    update_tools (self, server);
}

static void
on_enabled_changed (McpHostServer *server, GParamSpec *pspec, McpHost *self)
{
  update_tools (self, server);
}

static void
ensure_tools (McpHost *self)
{
  if (self->tools != NULL)
    return;

  self->tools = g_list_store_new (MCP_TYPE_HOST_TOOL);
  for (guint i = 0; i < self->servers->len; i++)
    update_tools (self, self->servers->pdata[i]);
}

/* Servers */

static gboolean
on_question (McpClient *client, McpInquiry *inquiry, McpHost *self)
{
  gboolean handled = FALSE;

  for (guint i = 0; i < self->servers->len; i++)
    if (mcp_host_server_has_client (self->servers->pdata[i], client))
      {
        g_signal_emit (self, signals[SIGNAL_QUESTION], 0, self->servers->pdata[i], inquiry,
                       &handled);
        break;
      }

  return handled;
}

static void
on_client_created (McpHost *self, McpClient *client)
{
  if (g_get_prgname () != NULL)
    mcp_client_set_name (client, g_get_prgname ());
  for (guint i = 0; i < self->question_kinds->len; i++)
    mcp_client_accept_questions (client, g_array_index (self->question_kinds, McpQuestionKind, i));
  g_signal_connect_object (client, "question", G_CALLBACK (on_question), self, 0);
}

static void
on_server_ended (GObject *server, GAsyncResult *result, gpointer user_data)
{
  McpHost *self = user_data;

  if (!g_task_propagate_boolean (G_TASK (result), NULL))
    return;

  g_ptr_array_remove (self->ending, server);
  if (self->ending->len == 0)
    complete_all (&self->closing);
}

static void
remove_server (McpHost *self, McpHostServer *server, gboolean drain)
{
  guint position;

  if (!g_ptr_array_find (self->servers, server, NULL))
    return;

  g_signal_handlers_disconnect_by_data (server, self);
  if (self->tools != NULL)
    replace_tools (self, server, NULL);
  if (!g_ptr_array_find (self->servers, server, &position))
    return;

  g_ptr_array_add (self->ending, g_ptr_array_steal_index (self->servers, position));
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
  mcp_host_server_detach (server, drain);
  mcp_host_server_await_end (server, g_task_new (server, self->disposed, on_server_ended, self));
  check_settled (self);
}

static void
remove_all (McpHost *self)
{
  g_ptr_array_set_size (self->files, 0);
  while (self->servers->len > 0)
    remove_server (self, self->servers->pdata[self->servers->len - 1], FALSE);

  for (guint i = self->ending->len; i > 0; i = MIN (i - 1, self->ending->len))
    if (!mcp_host_server_is_attached (self->ending->pdata[i - 1]))
      mcp_host_server_detach (self->ending->pdata[i - 1], FALSE);
}

/* The object */

static void
mcp_host_constructed (GObject *object)
{
  McpHost *self = MCP_HOST (object);

  G_OBJECT_CLASS (mcp_host_parent_class)->constructed (object);

  self->permissions = mcp_permissions_new (self->state_directory);
}

static void
mcp_host_dispose (GObject *object)
{
  McpHost *self = MCP_HOST (object);

  g_cancellable_cancel (self->disposed);
  remove_all (self);

  G_OBJECT_CLASS (mcp_host_parent_class)->dispose (object);
}

static void
mcp_host_finalize (GObject *object)
{
  McpHost *self = MCP_HOST (object);

  g_ptr_array_unref (self->closing);
  g_ptr_array_unref (self->waiting);
  g_ptr_array_unref (self->ending);
  g_hash_table_unref (self->tools_by_name);
  g_clear_object (&self->tools);
  g_object_unref (self->disposed);
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->servers);
  g_array_unref (self->question_kinds);
  mcp_permissions_free (self->permissions);
  g_free (self->state_directory);

  G_OBJECT_CLASS (mcp_host_parent_class)->finalize (object);
}

static void
mcp_host_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpHost *self = MCP_HOST (object);

  switch ((McpHostProperty) id)
    {
    case PROP_STATE_DIRECTORY:
      g_value_set_string (value, self->state_directory);
      break;
    case PROP_DEFAULT_PERMISSION:
      g_value_set_enum (value, (int) self->default_permission);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_host_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpHost *self = MCP_HOST (object);

  switch ((McpHostProperty) id)
    {
    case PROP_STATE_DIRECTORY:
      self->state_directory = g_value_dup_string (value);
      break;
    case PROP_DEFAULT_PERMISSION:
      self->default_permission = g_value_get_enum (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_host_class_init (McpHostClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->constructed = mcp_host_constructed;
  object_class->dispose = mcp_host_dispose;
  object_class->finalize = mcp_host_finalize;
  object_class->get_property = mcp_host_get_property;
  object_class->set_property = mcp_host_set_property;

  /**
   * McpHost:state-directory:
   *
   * A folder of the application's own for the user's decisions and the tools of lazy servers.
   * Without one, nothing is remembered between runs.
   *
   * Since: 1.2
   */
  properties[PROP_STATE_DIRECTORY] =
      g_param_spec_string ("state-directory", NULL, NULL, NULL,
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * McpHost:default-permission:
   *
   * What holds for a tool about which the user has decided nothing.
   *
   * Since: 1.2
   */
  properties[PROP_DEFAULT_PERMISSION] =
      g_param_spec_enum ("default-permission", NULL, NULL, MCP_TYPE_PERMISSION, MCP_PERMISSION_ASK,
                         G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpHost::approve:
   * @self: the host
   * @approval: the call, to be allowed or denied now or later
   *
   * A call needs consent. If no handler takes it, it is denied.
   *
   * Returns: `TRUE` if the user is being asked
   *
   * Since: 1.2
   */
  signals[SIGNAL_APPROVE] = g_signal_new ("approve", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                          0, g_signal_accumulator_true_handled, NULL, NULL,
                                          G_TYPE_BOOLEAN, 1, MCP_TYPE_APPROVAL);

  /**
   * McpHost::question:
   * @self: the host
   * @server: who asks
   * @inquiry: the question, to be answered now or later
   *
   * Is [signal@Client::question] for any of the servers; see [method@Host.accept_questions].
   *
   * Returns: `TRUE` if it will be answered
   *
   * Since: 1.2
   */
  signals[SIGNAL_QUESTION] =
      g_signal_new ("question", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                    g_signal_accumulator_true_handled, NULL, NULL, G_TYPE_BOOLEAN, 2,
                    MCP_TYPE_HOST_SERVER, MCP_TYPE_INQUIRY);

  /**
   * McpHost::progress:
   * @self: the host
   * @tool: what is being called
   * @progress: how far it is
   * @total: how far it has to go, or 0
   * @message: (nullable): what it is doing
   *
   * Is [signal@Call::progress] for any call.
   *
   * Since: 1.2
   */
  signals[SIGNAL_PROGRESS] = g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 4, MCP_TYPE_HOST_TOOL,
                                           G_TYPE_DOUBLE, G_TYPE_DOUBLE, G_TYPE_STRING);

  /**
   * McpHost::permissions-changed:
   * @self: the host
   * @server: whose they are
   *
   * A decision was remembered or revoked.
   *
   * Since: 1.2
   */
  signals[SIGNAL_PERMISSIONS_CHANGED] =
      g_signal_new ("permissions-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                    NULL, NULL, G_TYPE_NONE, 1, MCP_TYPE_HOST_SERVER);

  /**
   * McpHost::problem:
   * @self: the host
   * @message: what is wrong, for a person
   *
   * An edited file cannot be used, or a decision cannot be saved. With no handler it is logged.
   *
   * Since: 1.2
   */
  signals[SIGNAL_PROBLEM] = g_signal_new ("problem", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                          0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
mcp_host_init (McpHost *self)
{
  self->question_kinds = g_array_new (FALSE, FALSE, sizeof (McpQuestionKind));
  self->servers = g_ptr_array_new_with_free_func (g_object_unref);
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_server_file_free);
  self->disposed = g_cancellable_new ();
  self->tools_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  self->ending = g_ptr_array_new_with_free_func (g_object_unref);
  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  self->closing = g_ptr_array_new_with_free_func (g_object_unref);
}

/**
 * mcp_host_new:
 * @state_directory: (type filename) (nullable): see [property@Host:state-directory]
 *
 * Creates a host with no servers.
 *
 * Returns: (transfer full): the host
 *
 * Since: 1.2
 */
McpHost *
mcp_host_new (const char *state_directory)
{
  return g_object_new (MCP_TYPE_HOST, "state-directory", state_directory, NULL);
}

/**
 * mcp_host_add_server:
 * @self: a host
 * @server: a server that is in no host
 * @error: return location for an error
 *
 * Adds a server, which starts from the main loop unless it is lazy or disabled.
 *
 * Returns: `FALSE` if the host has a server of that name
 *
 * Since: 1.2
 */
gboolean
mcp_host_add_server (McpHost *self, McpHostServer *server, GError **error)
{
  g_return_val_if_fail (MCP_IS_HOST (self), FALSE);
  g_return_val_if_fail (MCP_IS_HOST_SERVER (server), FALSE);
  g_return_val_if_fail (!mcp_host_server_is_attached (server), FALSE);

  if (mcp_host_lookup_server (self, mcp_host_server_get_name (server)) != NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("There is a server named “%s” already"),
                   mcp_host_server_get_name (server));
      return FALSE;
    }

  g_ptr_array_add (self->servers, g_object_ref (server));
  g_list_model_items_changed (G_LIST_MODEL (self), self->servers->len - 1, 0, 1);
  g_signal_connect (server, "listed", G_CALLBACK (on_listed), self);
  g_signal_connect (server, "notify::enabled", G_CALLBACK (on_enabled_changed), self);
  g_signal_connect_swapped (server, "client-created", G_CALLBACK (on_client_created), self);
  g_signal_connect_swapped (server, "notify::state", G_CALLBACK (check_settled), self);
  update_tools (self, server);
  mcp_host_server_attach (server, self->state_directory);
  return TRUE;
}

/**
 * mcp_host_remove_server:
 * @self: a host
 * @server: one of its servers
 *
 * Ends a server and withdraws its tools. Its pending calls fail.
 *
 * Since: 1.2
 */
void
mcp_host_remove_server (McpHost *self, McpHostServer *server)
{
  g_return_if_fail (MCP_IS_HOST (self));

  remove_server (self, server, FALSE);
}

static gboolean
add_from_file (gpointer self, McpHostServer *server)
{
  g_autoptr (GError) error = NULL;

  if (!mcp_host_add_server (self, server, &error))
    mcp_host_report_problem (self, error->message);
  return error == NULL;
}

static void
report_from_file (gpointer self, const char *message)
{
  mcp_host_report_problem (self, message);
}

static void
remove_from_file (gpointer self, McpHostServer *server)
{
  remove_server (self, server, TRUE);
}

/**
 * mcp_host_add_file:
 * @self: a host
 * @path: (type filename): a file with `mcpServers` or `servers`, which need not exist yet
 * @error: return location for an error
 *
 * Adds the servers of a configuration file, and follows its edits. A faulty entry is a server that
 * has failed. If an edit breaks the whole file, the servers stay and [signal@Host::problem] says
 * why. The calls of an entry that is changed or removed may end first.
 *
 * Returns: `FALSE` if the file cannot be read now
 *
 * Since: 1.2
 */
gboolean
mcp_host_add_file (McpHost *self, const char *path, GError **error)
{
  static const McpServerFileEvents events = { add_from_file, remove_from_file, report_from_file };
  McpServerFile *file;

  g_return_val_if_fail (MCP_IS_HOST (self), FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  file = mcp_server_file_new (path, &events, self, error);
  if (file != NULL)
    g_ptr_array_add (self->files, file);
  return file != NULL;
}

/**
 * mcp_host_lookup_server:
 * @self: a host
 * @name: the name of a server
 *
 * Finds a server.
 *
 * Returns: (transfer none) (nullable): the server
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_lookup_server (McpHost *self, const char *name)
{
  g_return_val_if_fail (MCP_IS_HOST (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  for (guint i = 0; i < self->servers->len; i++)
    if (g_str_equal (mcp_host_server_get_name (self->servers->pdata[i]), name))
      return self->servers->pdata[i];

  return NULL;
}

/**
 * mcp_host_get_tools:
 * @self: a host
 *
 * Gets the catalogue: the tools of the enabled servers, as far as they are known.
 *
 * Returns: (transfer none): a list of [class@HostTool], which changes as the servers do
 *
 * Since: 1.2
 */
GListModel *
mcp_host_get_tools (McpHost *self)
{
  g_return_val_if_fail (MCP_IS_HOST (self), NULL);

  ensure_tools (self);
  return G_LIST_MODEL (self->tools);
}

/**
 * mcp_host_lookup_tool:
 * @self: a host
 * @name: what [method@HostTool.get_name] gives
 *
 * Finds a tool.
 *
 * Returns: (transfer none) (nullable): its entry
 *
 * Since: 1.2
 */
McpHostTool *
mcp_host_lookup_tool (McpHost *self, const char *name)
{
  g_return_val_if_fail (MCP_IS_HOST (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  ensure_tools (self);
  return g_hash_table_lookup (self->tools_by_name, name);
}

/**
 * mcp_host_accept_questions:
 * @self: a host
 * @kind: a kind of question that [signal@Host::question] will answer
 *
 * Is [method@Client.accept_questions] for the servers that start from now on.
 *
 * Since: 1.2
 */
void
mcp_host_accept_questions (McpHost *self, McpQuestionKind kind)
{
  g_return_if_fail (MCP_IS_HOST (self));

  g_array_append_val (self->question_kinds, kind);
}

/**
 * mcp_host_get_default_permission:
 * @self: a host
 *
 * Gets [property@Host:default-permission].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
McpPermission
mcp_host_get_default_permission (McpHost *self)
{
  g_return_val_if_fail (MCP_IS_HOST (self), 0);

  return self->default_permission;
}

/**
 * mcp_host_set_default_permission:
 * @self: a host
 * @value: the new value
 *
 * Sets [property@Host:default-permission].
 *
 * Since: 1.2
 */
void
mcp_host_set_default_permission (McpHost *self, McpPermission value)
{
  g_return_if_fail (MCP_IS_HOST (self));

  g_object_set (self, "default-permission", value, NULL);
}

/**
 * mcp_host_get_permission:
 * @self: a host
 * @server: a server
 * @tool: (nullable): one of its tools, or `NULL` for the server as a whole
 *
 * Tells what would happen to a call.
 *
 * A remembered yes has lapsed if the tool's description or schema has changed since, or the
 * server's command or address. A yes to a whole server is to the tools that it had then.
 *
 * Returns: the permission
 *
 * Since: 1.2
 */
McpPermission
mcp_host_get_permission (McpHost *self, McpHostServer *server, McpHostTool *tool)
{
  g_autofree char *name = NULL;
  McpPermission permission;
  McpManifest *manifest;

  g_return_val_if_fail (MCP_IS_HOST (self), MCP_PERMISSION_DENY);
  g_return_val_if_fail (MCP_IS_HOST_SERVER (server), MCP_PERMISSION_DENY);
  g_return_val_if_fail (tool == NULL || MCP_IS_HOST_TOOL (tool), MCP_PERMISSION_DENY);

  permission = mcp_permissions_get (self->permissions, server, tool, self->default_permission);
  manifest = mcp_host_server_get_target (server)->manifest;
  if (permission != MCP_PERMISSION_ALLOW || tool == NULL || manifest == NULL)
    return permission;

  /* A pattern may have the name that the same file gives the tool in mcp-glib-server. */
  name = g_strconcat (manifest->prefix,
                      mcp_feature_get_name (MCP_FEATURE (mcp_host_tool_get_tool (tool))), NULL);
  return mcp_manifest_names_tool (manifest, "confirm", name) ||
                 mcp_manifest_names_tool (manifest, "confirm", mcp_host_tool_get_name (tool))
             ? MCP_PERMISSION_ASK
             : permission;
}

/**
 * mcp_host_set_permission:
 * @self: a host
 * @server: a server
 * @tool: (nullable): one of its tools, or `NULL` for all of them
 * @permission: the decision; `MCP_PERMISSION_ASK` revokes one
 *
 * Remembers a decision. One for a whole server replaces those for its tools.
 *
 * Since: 1.2
 */
void
mcp_host_set_permission (McpHost *self,
                         McpHostServer *server,
                         McpHostTool *tool,
                         McpPermission permission)
{
  g_autoptr (GError) error = NULL;

  g_return_if_fail (MCP_IS_HOST (self));
  g_return_if_fail (MCP_IS_HOST_SERVER (server));
  g_return_if_fail (tool == NULL || MCP_IS_HOST_TOOL (tool));
  g_return_if_fail (permission <= MCP_PERMISSION_DENY);

  if (!mcp_permissions_set (self->permissions, server, tool, permission, &error))
    mcp_host_report_problem (self, error->message);
  g_signal_emit (self, signals[SIGNAL_PERMISSIONS_CHANGED], 0, server);
}

void
mcp_host_reload_permissions (McpHost *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, mcp_host_reload_permissions);
  mcp_permissions_reload (self->permissions, task);
}

static gboolean
on_wait_over (gpointer task)
{
  McpHost *self = g_task_get_source_object (task);

  if (g_ptr_array_remove (self->waiting, task))
    g_task_return_boolean (task, FALSE);
  return G_SOURCE_REMOVE;
}

/**
 * mcp_host_wait_async:
 * @self: a host
 * @timeout: the longest wait, in seconds
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Waits until each server has given its tools or has failed. One that takes longer still comes.
 *
 * Since: 1.2
 */
void
mcp_host_wait_async (McpHost *self,
                     double timeout,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  g_autoptr (GSource) cancelled = g_cancellable_source_new (cancellable);
  g_autoptr (GSource) limit = NULL;
  GTask *task;

  g_return_if_fail (MCP_IS_HOST (self));

  task = mcp_call_task_new (self, cancellable, callback, user_data, mcp_host_wait_async);
  g_ptr_array_add (self->waiting, task);

  limit = g_timeout_source_new ((guint) CLAMP (timeout * 1000, 0, G_MAXINT));
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (limit, cancelled);
  g_task_attach_source (task, limit, on_wait_over);
  g_task_set_task_data (task, g_source_ref (limit), (GDestroyNotify) g_source_unref);
  g_signal_connect_swapped (task, "notify::completed", G_CALLBACK (g_source_destroy), limit);
  check_settled (self);
}

/**
 * mcp_host_wait_finish:
 * @self: a host
 * @result: what the callback was given
 * @error: return location for `G_IO_ERROR_CANCELLED`
 *
 * Finishes [method@Host.wait_async].
 *
 * Returns: the number of servers that are still starting, or -1 on error
 *
 * Since: 1.2
 */
int
mcp_host_wait_finish (McpHost *self, GAsyncResult *result, GError **error)
{
  int n_starting = 0;

  g_return_val_if_fail (g_task_is_valid (result, self), -1);

  if (g_cancellable_set_error_if_cancelled (g_task_get_cancellable (G_TASK (result)), error))
    return -1;

  for (guint i = 0; i < self->servers->len; i++)
    n_starting +=
        mcp_host_server_get_state (self->servers->pdata[i]) == MCP_HOST_SERVER_STATE_STARTING;
  return n_starting;
}

/**
 * mcp_host_close_async:
 * @self: a host
 * @cancellable: (nullable): not used, since closing takes seconds at most
 * @callback: (scope async) (nullable): called once no child is left
 * @user_data: data for @callback
 *
 * Removes every server and file. Dropping the host does that too, but nobody can wait for it.
 *
 * Since: 1.2
 */
void
mcp_host_close_async (McpHost *self,
                      GCancellable *cancellable,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  GTask *task;

  g_return_if_fail (MCP_IS_HOST (self));

  task = mcp_call_task_new (self, cancellable, callback, user_data, mcp_host_close_async);
  remove_all (self);
  g_ptr_array_add (self->closing, task);
  if (self->ending->len == 0)
    complete_all (&self->closing);
}

/**
 * mcp_host_close_finish:
 * @self: a host
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@Host.close_async].
 *
 * Returns: `TRUE`
 *
 * Since: 1.2
 */
gboolean
mcp_host_close_finish (McpHost *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
