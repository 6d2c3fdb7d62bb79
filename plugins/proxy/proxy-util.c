/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-util.h"

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

GTree *
proxy_table_new (GDestroyNotify value_destroy)
{
  return g_tree_new_full (compare_keys, NULL, g_free, value_destroy);
}

JsonObject *
proxy_object_parse (const char *text)
{
  g_autoptr (JsonNode) node = NULL;

  if (text != NULL)
    node = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_RELAXED, NULL);
  return mcp_json_node_get_object (node) != NULL ? json_node_dup_object (node) : NULL;
}

char *
proxy_object_to_string (JsonObject *object)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  return mcp_json_to_string (node, FALSE);
}

char *
proxy_object_print (const char *key, const char *value)
{
  g_autoptr (JsonObject) object = json_object_new ();

  json_object_set_string_member (object, key, value);
  return proxy_object_to_string (object);
}

JsonObject *
proxy_object_ensure (JsonObject *object, const char *key)
{
  if (mcp_json_object_get_object (object, key) == NULL)
    json_object_set_object_member (object, key, json_object_new ());
  return json_object_get_object_member (object, key);
}

GSource *
proxy_timer_start (double seconds, GSourceFunc func, gpointer data)
{
  GSource *timer = g_timeout_source_new ((guint) CLAMP (seconds * 1000, 0, G_MAXINT));

  g_source_set_callback (timer, func, data, NULL);
  g_source_attach (timer, g_main_context_get_thread_default ());
  return timer;
}

void
proxy_timer_clear (GSource **timer)
{
  if (*timer != NULL)
    g_source_destroy (*timer);
  g_clear_pointer (timer, g_source_unref);
}
