/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define PROXY_LAST_HANDSHAKE_VERSION "2025-11-25"
#define PROXY_STATELESS_VERSION "2026-07-28"

/* For a call whose deadline is kept elsewhere, or stands still. */
#define PROXY_NO_TIMEOUT (365 * 24 * 3600.0)

/* Revisions are dates, which sort as text. */
static inline gboolean
proxy_is_stateless (const char *protocol_version)
{
  return strcmp (protocol_version, PROXY_STATELESS_VERSION) >= 0;
}

/* A tree that owns its keys, which a peer chooses and could make collide in a hash table. */
GTree *proxy_table_new (GDestroyNotify value_destroy);

#define PROXY_TABLE_FOREACH(node, table) \
  for (GTreeNode *node = g_tree_node_first (table); node != NULL; node = g_tree_node_next (node))

/* Keeps every digit. NULL unless @text, which may be NULL, is an object. */
JsonObject *proxy_object_parse (const char *text);
char *proxy_object_to_string (JsonObject *object);
/* The text of an object with one member. */
char *proxy_object_print (const char *key, const char *value);
/* The member, after adding an empty one if it is absent. */
JsonObject *proxy_object_ensure (JsonObject *object, const char *key);

/* Calls @func once, on the thread-default context. */
GSource *proxy_timer_start (double seconds, GSourceFunc func, gpointer data);
void proxy_timer_clear (GSource **timer);

G_END_DECLS
