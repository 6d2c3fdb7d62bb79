/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-catalogue.h"

#include <glib/gi18n-lib.h>

#include "proxy-util.h"

#define N_LISTS (MCP_LIST_KIND_PROMPTS + 1)

static const struct
{
  const char *member;
  const char *key; /* of a definition */
} kinds[N_LISTS] = {
  [MCP_LIST_KIND_TOOLS] = { "tools", "name" },
  [MCP_LIST_KIND_RESOURCES] = { "resources", "uri" },
  [MCP_LIST_KIND_TEMPLATES] = { "resourceTemplates", "uriTemplate" },
  [MCP_LIST_KIND_PROMPTS] = { "prompts", "name" },
};

typedef struct
{
  char *text;          /* the definition, as clients get it */
  McpFeature *feature; /* NULL if it cannot be offered */
} Offer;

typedef struct
{
  ProxyCatalogue *catalogue; /* NULL once nobody waits for it */
  McpListKind kind;
  gboolean stale; /* the list has changed meanwhile */
} Fetch;

typedef struct
{
  JsonArray *definitions;
  gboolean changed; /* since it was offered */
  GPtrArray *offers;
  Fetch *fetch;
} List;

struct _ProxyCatalogue
{
  McpPlugin *plugin;
  McpPeer *peer;
  ProxyAliases *aliases;
  const ProxyCatalogueFuncs *funcs;
  gpointer user_data;

  McpClient *client;
  char *protocol_version;
  gboolean completes;
  gboolean published;
  GError *error;
  List lists[N_LISTS];
};

static void
offer_free (gpointer data)
{
  Offer *offer = data;

  g_clear_object (&offer->feature);
  g_free (offer->text);
  g_free (offer);
}

ProxyCatalogue *
proxy_catalogue_new (McpPlugin *plugin,
                     McpPeer *peer,
                     ProxyAliases *aliases,
                     const ProxyCatalogueFuncs *funcs,
                     gpointer user_data)
{
  ProxyCatalogue *self = g_new0 (ProxyCatalogue, 1);

  self->plugin = g_object_ref (plugin);
  g_set_object (&self->peer, peer);
  self->aliases = proxy_aliases_ref (aliases);
  self->funcs = funcs;
  self->user_data = user_data;
  for (guint i = 0; i < N_LISTS; i++)
    {
      self->lists[i].definitions = json_array_new ();
      self->lists[i].offers = g_ptr_array_new_with_free_func (offer_free);
    }

  return self;
}

static void
withdraw_from (ProxyCatalogue *self, List *list, guint first)
{
  while (list->offers->len > first)
    {
      Offer *offer = g_ptr_array_steal_index (list->offers, list->offers->len - 1);

      if (offer->feature != NULL)
        mcp_plugin_remove (self->plugin, offer->feature);
      offer_free (offer);
    }
}

void
proxy_catalogue_free (ProxyCatalogue *self)
{
  proxy_catalogue_set_client (self, NULL);
  for (guint i = 0; i < N_LISTS; i++)
    {
      withdraw_from (self, &self->lists[i], 0);
      g_ptr_array_unref (self->lists[i].offers);
      json_array_unref (self->lists[i].definitions);
    }

  g_free (self->protocol_version);
  proxy_aliases_unref (self->aliases);
  g_clear_object (&self->peer);
  g_object_unref (self->plugin);
  g_free (self);
}

/* Offering */

static McpFeature *
create_tool (ProxyCatalogue *self, JsonNode *definition, GError **error)
{
  JsonObject *object = json_node_get_object (definition);
  JsonObject *schema = mcp_json_object_get_object (object, "inputSchema");
  McpTool *tool = mcp_tool_new_from_json (definition, error);

  if (tool == NULL)
    return NULL;

  /* The keys of an isolated module are kept here, where they survive its crash. */
  if (mcp_plugin_is_isolating (self->plugin) &&
      mcp_json_object_get (mcp_json_object_get_object (schema, "properties"), "idempotency_key") !=
          NULL)
    mcp_tool_set_idempotency (tool, TRUE);

  /* For an interceptor that reads the arguments. */
  mcp_tool_set_exact_numbers (tool, TRUE);

  return MCP_FEATURE (tool);
}

static McpFeature *
create_feature (ProxyCatalogue *self, McpListKind kind, const char *text, GError **error)
{
  g_autoptr (JsonNode) definition = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, error);
  McpResource *resource;

  if (definition == NULL)
    return NULL;
  if (kind == MCP_LIST_KIND_TOOLS)
    return create_tool (self, definition, error);
  if (kind == MCP_LIST_KIND_PROMPTS)
    return (McpFeature *) mcp_prompt_new_from_json (definition, error);

  resource = mcp_resource_new_from_json (definition, error);
  if (resource != NULL)
    proxy_aliases_claim (self->aliases, resource);
  return (McpFeature *) resource;
}

/* Takes @text. */
static void
offer (ProxyCatalogue *self, McpListKind kind, const char *key, char *text)
{
  const ProxyCatalogueFuncs *funcs = self->funcs;
  g_autoptr (GError) error = NULL;
  g_autofree char *problem = NULL;
  Offer *offer = g_new (Offer, 1);

  *offer = (Offer){ text, create_feature (self, kind, text, &error) };
  g_ptr_array_add (self->lists[kind].offers, offer);

  if (offer->feature != NULL)
    {
      mcp_feature_set_origin (offer->feature, self->protocol_version);
      mcp_plugin_add_feature (self->plugin, offer->feature, self->peer, funcs->serve,
                              funcs->ref (self->user_data), funcs->unref, &error);
    }

  if (error != NULL)
    {
      problem = g_strdup_printf (_ ("“%s” is skipped: %s"), key, error->message);
      mcp_plugin_report_problem (self->plugin, problem);
    }
  else if (self->completes && (kind == MCP_LIST_KIND_PROMPTS || kind == MCP_LIST_KIND_TEMPLATES))
    {
      mcp_plugin_set_completer (self->plugin, offer->feature, funcs->serve,
                                funcs->ref (self->user_data), funcs->unref);
    }
}

/* The definition with the URIs that clients are to see. */
static char *
export_definition (ProxyCatalogue *self, McpListKind kind, JsonObject *definition, const char *key)
{
  g_autofree char *text = proxy_object_to_string (definition);
  g_autoptr (JsonObject) copy = NULL;
  g_autofree char *uri = NULL;

  if (kind == MCP_LIST_KIND_TOOLS || kind == MCP_LIST_KIND_PROMPTS)
    return proxy_aliases_export_text (self->aliases, text) ?: g_steal_pointer (&text);

  uri = proxy_aliases_choose (self->aliases, key);
  if (g_str_equal (uri, key))
    return g_steal_pointer (&text);

  copy = proxy_object_parse (text);
  json_object_set_string_member (copy, kinds[kind].key, uri);
  return proxy_object_to_string (copy);
}

/* Leaves alone all before the first difference, so that a restart does not look like a change and
 * the order stays the server's. */
static void
apply (ProxyCatalogue *self, McpListKind kind)
{
  List *list = &self->lists[kind];
  g_autoptr (GTree) seen = proxy_table_new (NULL);
  guint n_offers = 0;

  for (guint i = 0; i < json_array_get_length (list->definitions); i++)
    {
      JsonObject *definition =
          mcp_json_node_get_object (json_array_get_element (list->definitions, i));
      const char *key = mcp_json_object_get_string (definition, kinds[kind].key);
      g_autofree char *text = NULL;

      if (key == NULL || g_tree_lookup_node (seen, key) != NULL)
        continue;

      g_tree_insert (seen, g_strdup (key), NULL);
      text = export_definition (self, kind, definition, key);
      if (n_offers == list->offers->len ||
          !g_str_equal (((Offer *) list->offers->pdata[n_offers])->text, text))
        {
          withdraw_from (self, list, n_offers);
          offer (self, kind, key, g_steal_pointer (&text));
        }
      n_offers++;
    }

  withdraw_from (self, list, n_offers);
  list->changed = FALSE;
}

/* Resources come first, because a tool may name one that gets an alias. */
static void
apply_changes (ProxyCatalogue *self)
{
  static const McpListKind order[N_LISTS] = { MCP_LIST_KIND_RESOURCES, MCP_LIST_KIND_TEMPLATES,
                                              MCP_LIST_KIND_TOOLS, MCP_LIST_KIND_PROMPTS };

  self->lists[MCP_LIST_KIND_TOOLS].changed |= self->lists[MCP_LIST_KIND_RESOURCES].changed;
  for (guint i = 0; self->published && i < N_LISTS; i++)
    if (self->lists[order[i]].changed)
      apply (self, order[i]);
}

void
proxy_catalogue_publish (ProxyCatalogue *self)
{
  self->published = TRUE;
  apply_changes (self);
}

static void
set_server (ProxyCatalogue *self, const char *protocol_version, JsonObject *capabilities)
{
  /* The first revision has the method but no capability for it. */
  gboolean completes = g_str_equal (protocol_version, "2024-11-05") ||
                       mcp_json_object_get (capabilities, "completions") != NULL;

  if (g_strcmp0 (self->protocol_version, protocol_version) == 0 && self->completes == completes)
    return;

  g_free (self->protocol_version);
  self->protocol_version = g_strdup (protocol_version);
  self->completes = completes;

  /* No offer is up to date now, but each serves until its list has come. */
  for (guint i = 0; i < N_LISTS; i++)
    for (guint j = 0; j < self->lists[i].offers->len; j++)
      ((Offer *) self->lists[i].offers->pdata[j])->text[0] = '\0';
}

/* Takes @definitions. */
static void
set_definitions (List *list, JsonArray *definitions)
{
  json_array_unref (list->definitions);
  list->definitions = definitions;
  list->changed = TRUE;
}

void
proxy_catalogue_restore (ProxyCatalogue *self, JsonObject *record)
{
  JsonObject *lists = mcp_json_object_get_object (record, "lists");

  set_server (self, mcp_json_object_get_string (record, "protocolVersion"),
              mcp_json_object_get_object (record, "capabilities"));
  for (guint i = 0; i < N_LISTS; i++)
    if (mcp_json_object_get_array (lists, kinds[i].member) != NULL)
      set_definitions (&self->lists[i],
                       json_array_ref (mcp_json_object_get_array (lists, kinds[i].member)));

  apply_changes (self);
}

void
proxy_catalogue_save (ProxyCatalogue *self, JsonObject *record)
{
  for (guint i = 0; i < N_LISTS; i++)
    json_object_set_array_member (proxy_object_ensure (record, "lists"), kinds[i].member,
                                  json_array_ref (self->lists[i].definitions));
}

/* Reading */

gboolean
proxy_catalogue_is_fetching (ProxyCatalogue *self)
{
  for (guint i = 0; i < N_LISTS; i++)
    if (self->lists[i].fetch != NULL)
      return TRUE;

  return FALSE;
}

static void
take_listing (ProxyCatalogue *self, McpListKind kind, GPtrArray *features)
{
  JsonArray *definitions = json_array_sized_new (features->len);

  for (guint i = 0; i < features->len; i++)
    json_array_add_element (definitions, mcp_feature_to_json (features->pdata[i]));
  set_definitions (&self->lists[kind], definitions);
}

static void
take_failure (ProxyCatalogue *self, McpListKind kind, const GError *error)
{
  g_autofree char *problem = NULL;

  /* Many servers have resources but no method to list templates. */
  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND) ||
      g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED))
    return;

  if (self->error == NULL &&
      (kind == MCP_LIST_KIND_TOOLS ||
       g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED)))
    self->error = g_error_copy (error);
  if (self->error != NULL && !self->published)
    return;

  problem = g_strdup_printf (_ ("A list of “%s” could not be read: %s"),
                             mcp_plugin_get_name (self->plugin), error->message);
  mcp_plugin_report_problem (self->plugin, problem);
}

static void
on_listed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autofree Fetch *fetch = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) features = mcp_client_list_finish (MCP_CLIENT (client), result, &error);
  ProxyCatalogue *self = fetch->catalogue;

  if (self == NULL)
    return;

  self->lists[fetch->kind].fetch = NULL;
  if (features != NULL)
    take_listing (self, fetch->kind, features);
  else
    take_failure (self, fetch->kind, error);

  apply_changes (self);
  if (fetch->stale)
    proxy_catalogue_refresh (self, fetch->kind);
  if (proxy_catalogue_is_fetching (self))
    return;

  g_clear_error (&error);
  error = g_steal_pointer (&self->error);
  self->funcs->fetched (error, self->user_data);
}

void
proxy_catalogue_refresh (ProxyCatalogue *self, McpListKind kind)
{
  List *list = &self->lists[kind];

  if (self->client == NULL)
    return;

  if (list->fetch != NULL)
    {
      list->fetch->stale = TRUE;
      return;
    }

  list->fetch = g_new (Fetch, 1);
  *list->fetch = (Fetch){ self, kind };
  mcp_client_list_async (self->client, kind, NULL, NULL, on_listed, list->fetch);
}

void
proxy_catalogue_set_client (ProxyCatalogue *self, McpClient *client)
{
  g_set_object (&self->client, client);
  g_clear_error (&self->error);

  if (client != NULL)
    set_server (self, mcp_client_get_protocol_version (client),
                mcp_json_node_get_object (mcp_client_get_server_capabilities (client)));

  for (McpListKind kind = 0; kind < N_LISTS; kind++)
    {
      Fetch *abandoned = g_steal_pointer (&self->lists[kind].fetch);

      if (abandoned != NULL)
        abandoned->catalogue = NULL;
      proxy_catalogue_refresh (self, kind);
    }
}
