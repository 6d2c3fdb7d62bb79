/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"
#include "server/mcp-server.h"
#include "server/mcp-store-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* Makes a server's changes to its store: those to one record in order, and those to different
 * records side by side. Each value is a JSON object with its format version in "v". */
typedef struct _McpStoreQueue McpStoreQueue;

typedef enum
{
  MCP_STORE_KEEP,
  MCP_STORE_WRITE,
  MCP_STORE_DELETE,
} McpStoreAction;

typedef struct
{
  /* Runs again if another process got in between. @members is the value, empty if there is no
   * record. To write, change it and the expiry and holder of @record. */
  McpStoreAction (*edit) (GTree *members, McpRecord *record, gpointer data);
  /* With the value as it now is, or with an error. Optional. */
  void (*done) (McpServer *server,
                const char *key,
                GTree *members,
                const GError *error,
                gpointer data);
  GDestroyNotify destroy;
} McpStoreJobFuncs;

/* @server is only kept alive while a job is under way, and passed to done(). */
McpStoreQueue *mcp_store_queue_new (McpServer *server,
                                    GMainContext *context,
                                    McpTimerQueue *timers);
void mcp_store_queue_free (McpStoreQueue *self);
/* NULL, the default, stands for memory. Fails once there was a job. */
gboolean mcp_store_queue_set_store (McpStoreQueue *self, McpStore *store);
McpStore *mcp_store_queue_get_store (McpStoreQueue *self);

void mcp_store_queue_push (McpStoreQueue *self,
                           const char *key,
                           const McpStoreJobFuncs *funcs,
                           gpointer data);
/* For a change that gives up this process's hold on a record, which would otherwise look as if its
 * work still ran. It is tried again until it is made, and done() hears only of the first failure.
 * @data must not refer to the server. */
void mcp_store_queue_insist (McpStoreQueue *self,
                             const char *key,
                             const McpStoreJobFuncs *funcs,
                             gpointer data);
/* Iterates the context until every change is written, for at most @seconds. */
void mcp_store_queue_flush (McpStoreQueue *self, double seconds);
guint mcp_store_queue_get_length (McpStoreQueue *self);
gboolean mcp_store_queue_is_shared (McpStoreQueue *self);

/* A key of fixed length, in which neither @caller, which may be NULL, nor the rest can pass for
 * another. */
char *mcp_store_make_key (const char *kind,
                          const char *caller,
                          const char *scope,
                          const char *name);

G_END_DECLS
