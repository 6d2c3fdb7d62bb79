/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-list-reader-private.h"

#include "client/mcp-listing-private.h"

typedef struct
{
  McpListReader *reader; /* NULL once nobody waits for it */
  McpListKind kind;
  gboolean is_outdated;
} Reading;

struct _McpListReader
{
  McpClient *client;
  double timeout;
  McpListReaderFunc func;
  gpointer user_data;

  Reading *readings[MCP_N_LIST_KINDS];
};

McpListReader *
mcp_list_reader_new (McpClient *client, double timeout, McpListReaderFunc func, gpointer user_data)
{
  McpListReader *self = g_new (McpListReader, 1);

  *self = (McpListReader){ g_object_ref (client), timeout, func, user_data };
  return self;
}

void
mcp_list_reader_free (McpListReader *self)
{
  for (McpListKind kind = 0; kind < MCP_N_LIST_KINDS; kind++)
    if (self->readings[kind] != NULL)
      self->readings[kind]->reader = NULL;

  g_object_unref (self->client);
  g_free (self);
}

static void
on_listed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autofree Reading *reading = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) features = mcp_client_list_finish (MCP_CLIENT (client), result, &error);
  McpListReader *self = reading->reader;

  if (self == NULL)
    return;

  /* Some servers declare a kind and have no method to list it. */
  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND))
    {
      g_clear_error (&error);
      features = g_ptr_array_new_with_free_func (g_object_unref);
    }

  self->readings[reading->kind] = NULL;
  if (reading->is_outdated)
    mcp_list_reader_read (self, reading->kind);
  self->func (self->user_data, reading->kind, g_steal_pointer (&features), error);
}

void
mcp_list_reader_read (McpListReader *self, McpListKind kind)
{
  g_autoptr (McpCall) call = NULL;

  if (self->readings[kind] != NULL)
    {
      self->readings[kind]->is_outdated = TRUE;
      return;
    }

  self->readings[kind] = g_new (Reading, 1);
  *self->readings[kind] = (Reading){ self, kind };

  call = mcp_call_new ();
  mcp_call_set_timeout (call, self->timeout);
  mcp_client_list_async (self->client, kind, call, NULL, on_listed, self->readings[kind]);
}

gboolean
mcp_list_reader_is_busy (McpListReader *self)
{
  for (McpListKind kind = 0; kind < MCP_N_LIST_KINDS; kind++)
    if (self->readings[kind] != NULL)
      return TRUE;

  return FALSE;
}
