/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define N_LISTS (MCP_LIST_KIND_PROMPTS + 1)

typedef enum
{
  PROXY_LOADING, /* the first start, up to the end of the first listings */
  PROXY_READY,
  PROXY_RESTARTING,
  PROXY_STOPPED,
} ProxyState;

/* One of the upstream's lists, as the plugin offers it. */
typedef struct
{
  GTree *features; /* by name or URI */
  gboolean fetching;
  gboolean stale; /* it changed during the fetch */
} Mirror;

/* One upstream server. Reference counted; everything runs on the server's context. */
typedef struct
{
  McpPlugin *plugin;
  GMainContext *context;
  gboolean has_child;
  gboolean is_isolated; /* the child is a server of ours that runs one module for us */
  ProxyState state;

  McpClient *client; /* NULL between two starts */
  gboolean closing;  /* the one before has not ended yet */
  GSource *restart;
  gint64 restart_time;
  double back_off;
  gint64 ready_time;
  char *last_failure;

  gint64 ping_time; /* of the ping that is out, or 0 */
  gint64 pong_time;
  gint64 suspect_time; /* when the call that the ping is about was sent */

  Mirror mirrors[N_LISTS];
  guint unlisted;       /* a bit for each list that loading waits for */
  GTree *subscriptions; /* a set of URIs */

  /* Each Relay is in one of these, oldest first. */
  GQueue waiting; /* for a restart */
  GQueue sent;
  GQueue parked; /* for the client's answer to a question */
  gboolean log_delivered;
} Proxy;

Proxy *proxy_ref (Proxy *self);
void proxy_unref (Proxy *self);
/* A tree that owns its keys, which a peer chooses and could make collide in a hash table. */
GTree *proxy_table_new (GDestroyNotify value_destroy);
/* Passes on what @client says outside calls. */
void proxy_listen (Proxy *self, McpClient *client);
void proxy_subscribe_all (Proxy *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Proxy, proxy_unref)

/* NULL unless @object is an object that has @key. */
static inline JsonNode *
get_member (JsonNode *object, const char *key)
{
  if (object == NULL || !JSON_NODE_HOLDS_OBJECT (object))
    return NULL;

  return json_object_get_member (json_node_get_object (object), key);
}

/* proxy-supervisor.c: keeps the upstream running. */

gboolean supervisor_start (Proxy *self, GError **error);
void supervisor_stop (Proxy *self);
void supervisor_fail_load (Proxy *self, const GError *cause);
/* A call that was sent at @sent_time is overdue or was given up: pings the child, and restarts it
 * if it does not answer. */
void supervisor_suspect (Proxy *self, gint64 sent_time);
/* Whether a call that comes now, with the upstream not ready, does well to wait. */
gboolean supervisor_restarts_soon (Proxy *self);

/* proxy-mirror.c: offers what the upstream lists. */

void mirror_init (Mirror *mirror);
void mirror_refresh (Proxy *self, McpListKind kind);

G_END_DECLS
