/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"
#include "server/state/mcp-store-private.h"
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

typedef enum
{
  MCP_STORE_RETRY_NEVER,
  /* For a result. done() does not hear that the store is away or busy. */
  MCP_STORE_RETRY_WHILE_AWAY,
  /* For a change that gives up this process's hold on a record, which would otherwise look as if
   * its work still ran. done() hears only of the first failure. */
  MCP_STORE_RETRY_ALWAYS,
} McpStoreRetry;

typedef struct
{
  /* Runs again if another process got in between. @members is the value, empty if there is no
   * record. To write, change it and the expiry and holder of @record. */
  McpStoreAction (*edit) (GTree *members, McpRecord *record, gpointer data);
  /* With the value as it now is, or with an error. Optional. */
  void (*done) (const char *key, GTree *members, const GError *error, gpointer data);
  GDestroyNotify destroy;
} McpStoreJobFuncs;

/* @owner, a GObject, is kept alive while a job is under way. */
McpStoreQueue *mcp_store_queue_new (gpointer owner, GMainContext *context, McpTimerQueue *timers);
void mcp_store_queue_free (McpStoreQueue *self);
/* NULL, the default, stands for memory. Fails once there was a job. */
gboolean mcp_store_queue_set_store (McpStoreQueue *self, McpStore *store);
McpStore *mcp_store_queue_get_store (McpStoreQueue *self);

/* The @data of a job that is retried must not hold the owner. */
void mcp_store_queue_push (McpStoreQueue *self,
                           const char *key,
                           McpStoreRetry retry,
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
