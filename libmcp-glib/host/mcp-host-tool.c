/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-host-tool-private.h"

#include "json/mcp-json-private.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define MAX_NAME_LENGTH 64
#define DIGEST_LENGTH 8
#define SEPARATOR "__"

/**
 * McpHostTool:
 *
 * An entry in the catalogue of a [class@Host]: a tool, its server, and its name for a model.
 *
 * Since: 1.2
 */
struct _McpHostTool
{
  GObject parent_instance;

  McpHostServer *server;
  McpTool *tool;
  char *name;
};

G_DEFINE_FINAL_TYPE (McpHostTool, mcp_host_tool, G_TYPE_OBJECT)

static void
mcp_host_tool_finalize (GObject *object)
{
  McpHostTool *self = MCP_HOST_TOOL (object);

  g_clear_object (&self->server);
  g_clear_object (&self->tool);
  g_free (self->name);

  G_OBJECT_CLASS (mcp_host_tool_parent_class)->finalize (object);
}

static void
mcp_host_tool_class_init (McpHostToolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_host_tool_finalize;
}

static void
mcp_host_tool_init (McpHostTool *self)
{
}

/* It depends on these two alone, so it stays when other servers and tools come and go. A name that
 * had to be changed, or that another pair could have, ends in a digest. */
static char *
make_name (const char *server, const char *tool)
{
  g_autofree char *name = g_strconcat (server, SEPARATOR, tool, NULL);
  g_autofree char *pair = g_strdup_printf ("%zu %s", strlen (server), name);
  g_autofree char *digest = NULL;

  if (strlen (name) <= MAX_NAME_LENGTH && name[strspn (name, NAME_CHARACTERS)] == '\0' &&
      strstr (name, SEPARATOR) == name + strlen (server))
    return g_steal_pointer (&name);

  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, pair, -1);
  return g_strdup_printf ("%.*s_%.*s", MAX_NAME_LENGTH - DIGEST_LENGTH - 1,
                          g_strcanon (name, NAME_CHARACTERS, '_'), DIGEST_LENGTH, digest);
}

McpHostTool *
mcp_host_tool_new (McpHostServer *server, McpTool *tool)
{
  McpHostTool *self = g_object_new (MCP_TYPE_HOST_TOOL, NULL);

  self->server = g_object_ref (server);
  self->tool = g_object_ref (tool);
  self->name =
      make_name (mcp_host_server_get_name (server), mcp_feature_get_name (MCP_FEATURE (tool)));
  return self;
}

char *
mcp_host_tool_dup_fingerprint (McpHostTool *self)
{
  static const char *const keys[] = { "title", "description", "inputSchema", "outputSchema",
                                      "annotations" };
  g_autoptr (JsonNode) node = mcp_feature_to_json (MCP_FEATURE (self->tool));
  g_autoptr (McpJsonDocument) document = mcp_json_document_new_from_node (node);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      const McpJson *value = mcp_json_get (mcp_json_document_get_root (document), keys[i]);

      if (value != NULL)
        mcp_json_write_canonical (text, value);
      g_string_append_c (text, '\n');
    }

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}

/**
 * mcp_host_tool_get_name:
 * @self: an entry
 *
 * Gets the name to give a model, such as `git__git_log`. It has at most 64 characters, all of them
 * ASCII letters, digits, `_` or `-`, and is the same in every run.
 *
 * Returns: the name
 *
 * Since: 1.2
 */
const char *
mcp_host_tool_get_name (McpHostTool *self)
{
  g_return_val_if_fail (MCP_IS_HOST_TOOL (self), NULL);

  return self->name;
}

/**
 * mcp_host_tool_get_server:
 * @self: an entry
 *
 * Gets the server that has the tool.
 *
 * Returns: (transfer none): the server
 *
 * Since: 1.2
 */
McpHostServer *
mcp_host_tool_get_server (McpHostTool *self)
{
  g_return_val_if_fail (MCP_IS_HOST_TOOL (self), NULL);

  return self->server;
}

/**
 * mcp_host_tool_get_tool:
 * @self: an entry
 *
 * Gets the tool as its server defines it.
 *
 * Returns: (transfer none): the tool
 *
 * Since: 1.2
 */
McpTool *
mcp_host_tool_get_tool (McpHostTool *self)
{
  g_return_val_if_fail (MCP_IS_HOST_TOOL (self), NULL);

  return self->tool;
}
