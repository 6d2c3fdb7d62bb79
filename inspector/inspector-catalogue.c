/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-catalogue.h"

#include <gtk/gtk.h>

G_DEFINE_FINAL_TYPE (InspectorEntry, inspector_entry, G_TYPE_OBJECT)

static void
inspector_entry_finalize (GObject *object)
{
  InspectorEntry *self = INSPECTOR_ENTRY (object);

  g_object_unref (self->server);
  g_object_unref (self->feature);
  g_free (self->host_name);

  G_OBJECT_CLASS (inspector_entry_parent_class)->finalize (object);
}

static void
inspector_entry_class_init (InspectorEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = inspector_entry_finalize;
}

static void
inspector_entry_init (InspectorEntry *self)
{
}

static InspectorEntry *
inspector_entry_new (McpHostServer *server, gpointer feature)
{
  InspectorEntry *self = g_object_new (INSPECTOR_TYPE_ENTRY, NULL);

  self->server = g_object_ref (server);
  self->feature = g_object_ref (feature);
  return self;
}

static gpointer
map_tool (gpointer item, gpointer user_data)
{
  g_autoptr (McpHostTool) tool = item;
  InspectorEntry *entry =
      inspector_entry_new (mcp_host_tool_get_server (tool), mcp_host_tool_get_tool (tool));

  entry->host_name = g_strdup (mcp_host_tool_get_name (tool));
  return entry;
}

/* The host lists only tools. Each other list of each server is a store with these as its data. */

static void
on_listed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GListStore) store = user_data;
  McpHostServer *server = g_object_get_data (G_OBJECT (store), "server");
  g_autoptr (GPtrArray) features = mcp_client_list_finish (MCP_CLIENT (client), result, NULL);
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  if (MCP_CLIENT (client) != mcp_host_server_get_client (server))
    return;

  for (guint i = 0; features != NULL && i < features->len; i++)
    g_ptr_array_add (entries, inspector_entry_new (server, features->pdata[i]));
  g_list_store_splice (store, 0, g_list_model_get_n_items (G_LIST_MODEL (store)), entries->pdata,
                       entries->len);
}

static void
refresh (GListStore *store)
{
  McpClient *client = mcp_host_server_get_client (g_object_get_data (G_OBJECT (store), "server"));
  McpListKind kind = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (store), "kind"));

  if (client == NULL)
    {
      g_list_store_remove_all (store);
      return;
    }

  g_signal_handlers_disconnect_by_data (client, store);
  g_signal_connect_object (client, "list-changed", G_CALLBACK (refresh), store, G_CONNECT_SWAPPED);
  mcp_client_list_async (client, kind, NULL, NULL, on_listed, g_object_ref (store));
}

static gpointer
map_server (gpointer item, gpointer kind)
{
  GListStore *store = g_list_store_new (INSPECTOR_TYPE_ENTRY);

  g_object_set_data_full (G_OBJECT (store), "server", item, g_object_unref);
  g_object_set_data (G_OBJECT (store), "kind", kind);
  g_signal_connect_object (item, "notify::state", G_CALLBACK (refresh), store, G_CONNECT_SWAPPED);
  refresh (store);
  return store;
}

GListModel *
inspector_catalogue_new (McpHost *host)
{
  GListStore *lists = g_list_store_new (G_TYPE_LIST_MODEL);
  g_autoptr (GtkMapListModel) tools =
      gtk_map_list_model_new (g_object_ref (mcp_host_get_tools (host)), map_tool, NULL, NULL);

  g_list_store_append (lists, tools);
  for (McpListKind kind = MCP_LIST_KIND_RESOURCES; kind <= MCP_LIST_KIND_PROMPTS; kind++)
    {
      GtkMapListModel *stores = gtk_map_list_model_new (g_object_ref (G_LIST_MODEL (host)),
                                                        map_server, GINT_TO_POINTER (kind), NULL);
      g_autoptr (GtkFlattenListModel) entries = gtk_flatten_list_model_new (G_LIST_MODEL (stores));

      g_list_store_append (lists, entries);
    }

  return G_LIST_MODEL (gtk_flatten_list_model_new (G_LIST_MODEL (lists)));
}
