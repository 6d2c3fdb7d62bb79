/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The file is permissions.json:
 *
 *   {"version": 1, "servers": {NAME: {
 *     "identity": DIGEST, "permission": "allow", "known": {TOOL: FINGERPRINT, …},
 *     "tools": {TOOL: {"identity": DIGEST, "permission": "allow", "fingerprint": FINGERPRINT}, …}},
 * …}}
 *
 * A yes is to one program and to a tool as it was described then. A no is to the name. */

#include "config.h"

#include "host/mcp-permissions-private.h"

#include "host/mcp-host-server-private.h"
#include "host/mcp-host-tool-private.h"
#include "host/mcp-state-file-private.h"
#include "protocol/mcp-node-private.h"
#include "runtime/mcp-workers-private.h"

#define FORMAT_VERSION 1

static const char *const permission_names[] = {
  [MCP_PERMISSION_ASK] = "ask",
  [MCP_PERMISSION_ALLOW] = "allow",
  [MCP_PERMISSION_DENY] = "deny",
};

struct _McpPermissions
{
  char *path;
  JsonObject *root;
  gboolean was_read;
  guint n_changes;
  McpWorkers workers;
};

McpPermissions *
mcp_permissions_new (const char *directory)
{
  McpPermissions *self = g_new0 (McpPermissions, 1);

  self->path = directory != NULL ? g_build_filename (directory, "permissions.json", NULL) : NULL;
  self->root = json_object_new ();
  self->workers.max_threads = 1;
  return self;
}

void
mcp_permissions_free (McpPermissions *self)
{
  mcp_workers_clear (&self->workers);
  json_object_unref (self->root);
  g_free (self->path);
  g_free (self);
}

static gboolean
reload (McpPermissions *self, GError **error)
{
  JsonObject *root;

  self->was_read = TRUE;
  self->n_changes++;
  if (self->path == NULL)
    return TRUE;

  root = mcp_state_file_read (self->path, FORMAT_VERSION, error);
  if (root == NULL)
    return FALSE;

  json_object_unref (self->root);
  self->root = root;
  return TRUE;
}

typedef struct
{
  McpPermissions *permissions;
  GTask *task;
  guint n_changes;
  JsonObject *root;
  GError *error;
} Reload;

static void
read_in_thread (gpointer data)
{
  Reload *job = data;

  job->root = mcp_state_file_read (job->permissions->path, FORMAT_VERSION, &job->error);
}

static void
on_read (gpointer data)
{
  g_autofree Reload *job = data;
  g_autoptr (JsonObject) root = job->root;
  McpPermissions *self = job->permissions;

  self->was_read = TRUE;
  if (root == NULL)
    {
      g_task_return_error (job->task, job->error);
      return;
    }

  /* A decision that was made here meanwhile is the newer. */
  if (job->n_changes == self->n_changes)
    {
      json_object_unref (self->root);
      self->root = g_steal_pointer (&root);
    }

  g_task_return_boolean (job->task, TRUE);
}

void
mcp_permissions_reload (McpPermissions *self, GTask *task)
{
  Reload job = { self, task, self->n_changes };

  if (self->path == NULL)
    g_task_return_boolean (task, TRUE);
  else
    mcp_workers_run (&self->workers, g_task_get_context (task), task, read_in_thread, on_read,
                     g_memdup2 (&job, sizeof job));
}

static JsonObject *
get_root (McpPermissions *self)
{
  if (!self->was_read)
    reload (self, NULL);
  return self->root;
}

static McpPermission
read_permission (JsonObject *record, McpPermission fallback)
{
  for (gsize i = 0; i < G_N_ELEMENTS (permission_names); i++)
    if (g_strcmp0 (mcp_json_object_get_string (record, "permission"), permission_names[i]) == 0)
      return i;

  return fallback;
}

static const char *
get_own_name (McpHostTool *tool)
{
  return mcp_feature_get_name (MCP_FEATURE (mcp_host_tool_get_tool (tool)));
}

static gboolean
is_same_program (JsonObject *record, McpHostServer *server)
{
  return g_strcmp0 (mcp_json_object_get_string (record, "identity"),
                    mcp_host_server_get_identity (server)) == 0;
}

McpPermission
mcp_permissions_get (McpPermissions *self,
                     McpHostServer *server,
                     McpHostTool *tool,
                     McpPermission fallback)
{
  JsonObject *record = mcp_json_object_get_object (
      mcp_json_object_get_object (get_root (self), "servers"), mcp_host_server_get_name (server));
  JsonObject *own = tool != NULL
                        ? mcp_json_object_get_object (mcp_json_object_get_object (record, "tools"),
                                                      get_own_name (tool))
                        : NULL;
  McpPermission permission = read_permission (own ?: record, MCP_PERMISSION_ASK);
  g_autofree char *fingerprint = NULL;
  const char *approved;

  if (mcp_json_object_get (own ?: record, "permission") == NULL)
    return fallback;
  if (permission != MCP_PERMISSION_ALLOW)
    return permission;
  if (!is_same_program (own ?: record, server))
    return MCP_PERMISSION_ASK;
  if (tool == NULL)
    return permission;

  fingerprint = mcp_host_tool_dup_fingerprint (tool);
  approved = own != NULL ? mcp_json_object_get_string (own, "fingerprint")
                         : mcp_json_object_get_string (mcp_json_object_get_object (record, "known"),
                                                       get_own_name (tool));
  return g_strcmp0 (approved, fingerprint) == 0 ? MCP_PERMISSION_ALLOW : MCP_PERMISSION_ASK;
}

static void
note_known_tools (JsonObject *known, McpHostServer *server)
{
  GPtrArray *tools = mcp_host_server_get_features (server, MCP_LIST_KIND_TOOLS);

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    {
      g_autoptr (McpHostTool) tool = mcp_host_tool_new (server, tools->pdata[i]);
      g_autofree char *fingerprint = mcp_host_tool_dup_fingerprint (tool);

      json_object_set_string_member (known, get_own_name (tool), fingerprint);
    }
}

gboolean
mcp_permissions_set (McpPermissions *self,
                     McpHostServer *server,
                     McpHostTool *tool,
                     McpPermission permission,
                     GError **error)
{
  gboolean is_readable = reload (self, error);
  JsonObject *record = mcp_object_ensure_object (mcp_object_ensure_object (self->root, "servers"),
                                                 mcp_host_server_get_name (server));

  if (tool != NULL)
    {
      g_autofree char *fingerprint = mcp_host_tool_dup_fingerprint (tool);

      record = mcp_object_ensure_object (mcp_object_ensure_object (record, "tools"),
                                         get_own_name (tool));
      json_object_set_string_member (record, "fingerprint", fingerprint);
    }
  else
    {
      json_object_remove_member (record, "tools");
      json_object_remove_member (record, "known");
      if (permission == MCP_PERMISSION_ALLOW)
        note_known_tools (mcp_object_ensure_object (record, "known"), server);
    }

  json_object_set_string_member (record, "identity", mcp_host_server_get_identity (server));
  json_object_set_string_member (record, "permission", permission_names[permission]);

  /* A file that could not be read is not replaced. */
  return is_readable && (self->path == NULL ||
                         mcp_state_file_write (self->path, FORMAT_VERSION, self->root, error));
}
