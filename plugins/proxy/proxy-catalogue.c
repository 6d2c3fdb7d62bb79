/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-catalogue.h"

#include <glib/gi18n-lib.h>

#include "proxy-util.h"

#define N_LISTS (MCP_LIST_KIND_PROMPTS + 1)
/* This many are dealt with between two looks at the clock. */
#define BATCH 64

typedef struct
{
  char *signature;     /* the same for as long as it would be offered in the same way */
  McpFeature *feature; /* NULL if it cannot be offered */
} Offer;

typedef struct
{
  GPtrArray *offers;
  gboolean changed; /* since it was last begun */
} List;

struct _ProxyCatalogue
{
  McpPlugin *plugin;
  McpHostServer *server;
  McpPeer *peer;
  ProxyAliases *aliases;
  const ProxyCatalogueFuncs *funcs; /* NULL once it is freed */
  gpointer user_data;

  gboolean published;
  gboolean is_busy;
  List lists[N_LISTS];

  /* The list that is being worked through. Its new offers replace those of the same name one by
   * one, so that no call finds a tool missing. */
  McpListKind kind;
  guint position;
  GTree *seen;         /* keys; NULL between two lists */
  GPtrArray *outdated; /* the offers from before, of which the rest is withdrawn at the end */
  guint n_kept;        /* of those, up to the first difference */
};

static void
offer_free (gpointer data)
{
  Offer *offer = data;

  if (offer == NULL)
    return;

  g_clear_object (&offer->feature);
  g_free (offer->signature);
  g_free (offer);
}

ProxyCatalogue *
proxy_catalogue_new (McpPlugin *plugin,
                     McpHostServer *server,
                     McpPeer *peer,
                     ProxyAliases *aliases,
                     const ProxyCatalogueFuncs *funcs,
                     gpointer user_data)
{
  ProxyCatalogue *self = g_rc_box_new0 (ProxyCatalogue);

  self->plugin = g_object_ref (plugin);
  self->server = g_object_ref (server);
  g_set_object (&self->peer, peer);
  self->aliases = proxy_aliases_ref (aliases);
  self->funcs = funcs;
  self->user_data = user_data;
  self->outdated = g_ptr_array_new_with_free_func (offer_free);
  for (guint i = 0; i < N_LISTS; i++)
    self->lists[i].offers = g_ptr_array_new_with_free_func (offer_free);

  return self;
}

static void
catalogue_clear (gpointer data)
{
  ProxyCatalogue *self = data;

  g_clear_pointer (&self->seen, g_tree_unref);
  proxy_aliases_unref (self->aliases);
  g_clear_object (&self->peer);
  g_object_unref (self->server);
  g_object_unref (self->plugin);
}

static void
catalogue_unref (gpointer self)
{
  g_rc_box_release_full (self, catalogue_clear);
}

static void
withdraw (ProxyCatalogue *self, const Offer *offer)
{
  if (offer != NULL && offer->feature != NULL)
    mcp_plugin_remove (self->plugin, offer->feature);
}

static gboolean
free_some (gpointer data)
{
  GPtrArray *offers = data;

  g_ptr_array_set_size (offers, (int) (offers->len - MIN (offers->len, BATCH)));
  return offers->len > 0;
}

void
proxy_catalogue_free (ProxyCatalogue *self)
{
  self->funcs = NULL;
  for (guint i = 0; i < N_LISTS; i++)
    g_ptr_array_extend_and_steal (self->outdated, g_steal_pointer (&self->lists[i].offers));
  for (guint i = self->outdated->len; i > 0; i--)
    withdraw (self, self->outdated->pdata[i - 1]);

  mcp_run_in_turns (free_some, g_steal_pointer (&self->outdated),
                    (GDestroyNotify) g_ptr_array_unref);
  catalogue_unref (self);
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

static gboolean
completes (McpHostServer *server)
{
  /* The first revision has the method but no capability for it. */
  return g_str_equal (mcp_host_server_get_protocol_version (server), "2024-11-05") ||
         mcp_json_object_get (mcp_json_node_get_object (mcp_host_server_get_capabilities (server)),
                              "completions") != NULL;
}

/* Takes @signature. */
static void
offer (ProxyCatalogue *self, McpListKind kind, const char *key, const char *text, char *signature)
{
  const ProxyCatalogueFuncs *funcs = self->funcs;
  g_autoptr (GError) error = NULL;
  g_autofree char *problem = NULL;
  Offer *offer = g_new (Offer, 1);

  *offer = (Offer){ signature, create_feature (self, kind, text, &error) };
  g_ptr_array_add (self->lists[kind].offers, offer);

  if (offer->feature != NULL)
    {
      mcp_feature_set_origin (offer->feature, mcp_host_server_get_protocol_version (self->server));
      mcp_plugin_add_feature (self->plugin, offer->feature, self->peer, funcs->serve,
                              funcs->ref (self->user_data), funcs->unref, &error);
    }

  if (error != NULL)
    {
      problem = g_strdup_printf (_ ("“%s” is skipped: %s"), key, error->message);
      mcp_plugin_report_problem (self->plugin, problem);
    }
  else if (completes (self->server) &&
           (kind == MCP_LIST_KIND_PROMPTS || kind == MCP_LIST_KIND_TEMPLATES))
    {
      mcp_plugin_set_completer (self->plugin, offer->feature, funcs->serve,
                                funcs->ref (self->user_data), funcs->unref);
    }
}

/* The definition with the URIs that clients are to see. */
static char *
export_definition (ProxyCatalogue *self, McpListKind kind, McpFeature *feature, const char *key)
{
  g_autoptr (JsonNode) definition = mcp_feature_to_json (feature);
  g_autofree char *text = mcp_json_to_string (definition, FALSE);
  g_autoptr (JsonObject) copy = NULL;
  g_autofree char *uri = NULL;

  if (kind == MCP_LIST_KIND_TOOLS || kind == MCP_LIST_KIND_PROMPTS)
    return proxy_aliases_export_text (self->aliases, text) ?: g_steal_pointer (&text);

  uri = proxy_aliases_choose (self->aliases, key);
  if (g_str_equal (uri, key))
    return g_steal_pointer (&text);

  copy = proxy_object_parse (text);
  json_object_set_string_member (copy, kind == MCP_LIST_KIND_TEMPLATES ? "uriTemplate" : "uri",
                                 uri);
  return proxy_object_to_string (copy);
}

/* Leaves alone all before the first difference, so that a restart does not look like a change and
 * the order stays the server's. */
static void
apply (ProxyCatalogue *self, McpFeature *feature)
{
  GPtrArray *offers = self->lists[self->kind].offers;
  const char *key = MCP_IS_RESOURCE (feature) ? mcp_resource_get_uri (MCP_RESOURCE (feature))
                                              : mcp_feature_get_name (feature);
  g_autofree char *signature = NULL;
  g_autofree char *text = NULL;
  Offer *old = NULL;

  if (key == NULL || g_tree_lookup_node (self->seen, key) != NULL)
    return;

  g_tree_insert (self->seen, g_strdup (key), NULL);
  text = export_definition (self, self->kind, feature, key);
  signature = g_strconcat (mcp_host_server_get_protocol_version (self->server),
                           completes (self->server) ? "+" : "-", text, NULL);

  if (offers->len == self->n_kept && self->n_kept < self->outdated->len)
    old = self->outdated->pdata[self->n_kept];

  if (old != NULL && g_str_equal (old->signature, signature))
    g_ptr_array_add (offers, g_steal_pointer (&self->outdated->pdata[self->n_kept++]));
  else
    offer (self, self->kind, key, text, g_steal_pointer (&signature));
}

/* Resources come first, because a tool may name one that gets an alias. */
static gboolean
begin_list (ProxyCatalogue *self)
{
  static const McpListKind order[N_LISTS] = { MCP_LIST_KIND_RESOURCES, MCP_LIST_KIND_TEMPLATES,
                                              MCP_LIST_KIND_TOOLS, MCP_LIST_KIND_PROMPTS };

  for (guint i = 0; i < N_LISTS; i++)
    {
      List *list = &self->lists[order[i]];

      if (!list->changed)
        continue;

      list->changed = FALSE;
      self->kind = order[i];
      self->position = self->n_kept = 0;
      self->seen = proxy_table_new (NULL);
      g_ptr_array_extend_and_steal (self->outdated, list->offers);
      list->offers = g_ptr_array_new_with_free_func (offer_free);
      return TRUE;
    }

  return FALSE;
}

/* Returns whether more is left. */
static gboolean
step (ProxyCatalogue *self)
{
  GPtrArray *features;

  if (self->seen == NULL)
    return begin_list (self);

  /* One that has changed meanwhile is begun anew, and keeps its old offers until then. */
  features = mcp_host_server_get_features (self->server, self->kind);
  if (self->lists[self->kind].changed)
    {
      g_ptr_array_extend_and_steal (self->lists[self->kind].offers, self->outdated);
      self->outdated = g_ptr_array_new_with_free_func (offer_free);
      g_clear_pointer (&self->seen, g_tree_unref);
    }
  else if (features != NULL && self->position < features->len)
    apply (self, features->pdata[self->position++]);
  else if (self->outdated->len > 0)
    {
      Offer *old = g_ptr_array_steal_index (self->outdated, self->outdated->len - 1);

      withdraw (self, old);
      offer_free (old);
    }
  else
    g_clear_pointer (&self->seen, g_tree_unref);

  return TRUE;
}

static gboolean
take_steps (gpointer data)
{
  ProxyCatalogue *self = data;

  for (guint i = 0; i < BATCH && self->funcs != NULL; i++)
    if (!step (self))
      {
        self->is_busy = FALSE;
        self->funcs->settled (self->user_data);
        return G_SOURCE_REMOVE;
      }

  return self->funcs != NULL;
}

static void
apply_changes (ProxyCatalogue *self)
{
  if (!self->published || self->is_busy)
    return;

  self->is_busy = TRUE;
  mcp_run_in_turns (take_steps, g_rc_box_acquire (self), catalogue_unref);
}

void
proxy_catalogue_update (ProxyCatalogue *self, McpListKind kind)
{
  GPtrArray *features = mcp_host_server_get_features (self->server, kind);

  self->lists[kind].changed = TRUE;
  if (kind == MCP_LIST_KIND_RESOURCES && features != NULL && features->len > 0)
    self->lists[MCP_LIST_KIND_TOOLS].changed = TRUE;
  apply_changes (self);
}

void
proxy_catalogue_publish (ProxyCatalogue *self)
{
  self->published = TRUE;
  apply_changes (self);
}

gboolean
proxy_catalogue_is_busy (ProxyCatalogue *self)
{
  return self->is_busy;
}
