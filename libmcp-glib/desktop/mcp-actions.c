/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-desktop.h"

#include "desktop/mcp-variant.h"
#include "protocol/mcp-node-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json.h"

#define OFFERS_KEY "mcp-action-offers"

/* What a call does with its argument. */
typedef enum
{
  USE_ACTIVATE, /* passes it as the parameter, if the action takes one */
  USE_TOGGLE,   /* activates unless the state is already that */
  USE_CHANGE,   /* requests it as the state */
} Use;

/* An action as it is at one moment. */
typedef struct
{
  Use use;
  const GVariantType *type; /* of the argument, or NULL */
  GVariant *hint;
  GVariant *state;
} Snapshot;

/* Keeps one tool in step with one action. Belongs to the server, and to the calls that run. */
G_DECLARE_FINAL_TYPE (McpActionOffer, mcp_action_offer, MCP, ACTION_OFFER, GObject)

struct _McpActionOffer
{
  GObject parent_instance;

  McpServer *server;   /* weak */
  GActionGroup *group; /* weak, and NULL once the offer has ended */
  char *action_name;
  char *tool_name;
  char *description;
  McpToolHints hints;

  McpTool *tool; /* while it is listed */
  char *schemas; /* of the tool, to tell when they change */
};

G_DEFINE_FINAL_TYPE (McpActionOffer, mcp_action_offer, G_TYPE_OBJECT)

static void
snapshot_clear (Snapshot *self)
{
  g_clear_pointer (&self->hint, g_variant_unref);
  g_clear_pointer (&self->state, g_variant_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Snapshot, snapshot_clear)

/* A GSimpleAction that holds only a state logs a critical if it is activated with nothing. */
static gboolean
can_activate (McpActionOffer *self)
{
  GAction *action = G_IS_ACTION_MAP (self->group)
                        ? g_action_map_lookup_action (G_ACTION_MAP (self->group), self->action_name)
                        : NULL;

  return !G_IS_SIMPLE_ACTION (action) ||
         g_signal_has_handler_pending (action, g_signal_lookup ("activate", G_TYPE_SIMPLE_ACTION),
                                       0, TRUE);
}

/* FALSE if the action is absent or disabled. */
static gboolean
take_snapshot (McpActionOffer *self, Snapshot *snapshot)
{
  gboolean enabled;

  if (self->group == NULL)
    return FALSE;
  if (G_IS_APPLICATION (self->group) &&
      !g_application_get_is_registered (G_APPLICATION (self->group)))
    return FALSE;
  if (!g_action_group_query_action (self->group, self->action_name, &enabled, &snapshot->type, NULL,
                                    &snapshot->hint, &snapshot->state))
    return FALSE;

  if (snapshot->state != NULL && snapshot->type == NULL)
    {
      if (g_variant_is_of_type (snapshot->state, G_VARIANT_TYPE_BOOLEAN))
        snapshot->use = USE_TOGGLE;
      else if (snapshot->hint != NULL || !can_activate (self))
        snapshot->use = USE_CHANGE;

      if (snapshot->use != USE_ACTIVATE)
        snapshot->type = g_variant_get_type (snapshot->state);
    }

  /* The hint is about the state, so it says nothing of a parameter of another type. */
  if (snapshot->state == NULL || snapshot->type == NULL ||
      !g_variant_is_of_type (snapshot->state, snapshot->type))
    g_clear_pointer (&snapshot->hint, g_variant_unref);

  return enabled && (snapshot->type == NULL || g_variant_type_is_definite (snapshot->type));
}

static void
return_state (McpActionOffer *self, McpRequest *request, GVariant *last_known)
{
  g_auto (Snapshot) after = { 0 };
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) result = json_node_init_object (json_node_alloc (), object);

  /* The action may have removed itself. */
  take_snapshot (self, &after);
  json_object_set_member (object, "state",
                          mcp_variant_to_json (after.state != NULL ? after.state : last_known));
  mcp_request_return_structured (request, result);
}

static gboolean
call_action (McpRequest *request, gpointer user_data, GError **error)
{
  McpActionOffer *self = user_data;
  JsonNode *argument =
      mcp_json_object_get (json_node_get_object (mcp_request_get_arguments (request)), "value");
  g_auto (Snapshot) action = { 0 };
  g_autoptr (GVariant) value = NULL;
  g_autoptr (GObject) held = NULL;

  /* A call can wait in a queue while the action changes. */
  if (!take_snapshot (self, &action) ||
      (argument == NULL && action.type != NULL && action.use != USE_TOGGLE))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "The action is no longer available");
      return FALSE;
    }

  if (argument != NULL && action.type != NULL)
    {
      value = mcp_variant_from_json (argument, action.type, error);
      if (value == NULL)
        {
          g_prefix_error (error, "'value': ");
          return FALSE;
        }
    }

  /* The action may close the window that it belongs to. */
  held = g_object_ref (G_OBJECT (self->group));
  if (action.use == USE_ACTIVATE)
    g_action_group_activate_action (self->group, self->action_name, value);
  else if (action.use == USE_CHANGE)
    g_action_group_change_action_state (self->group, self->action_name, value);
  else if (value == NULL || !g_variant_equal (value, action.state))
    g_action_group_activate_action (self->group, self->action_name, NULL);

  if (action.state != NULL)
    return_state (self, request, action.state);
  else
    mcp_request_return_text (request, "Done");
  return TRUE;
}

/* The schema of an object with one member, or with none if @type is NULL. */
static char *
write_schema (const char *name, const GVariantType *type, GVariant *hint, gboolean required)
{
  GString *text = g_string_new ("{\"type\":\"object\",\"properties\":{");

  if (type != NULL)
    {
      g_autoptr (JsonNode) schema = mcp_variant_type_to_schema (type, hint);

      g_string_append_printf (text, "\"%s\":", name);
      mcp_json_write_node (text, schema);
    }

  g_string_append (text, "},\"additionalProperties\":false");
  if (type != NULL && required)
    g_string_append_printf (text, ",\"required\":[\"%s\"]", name);
  return g_string_free (g_string_append_c (text, '}'), FALSE);
}

static void on_group_gone (gpointer data, GObject *group);

static void
end_offer (McpActionOffer *self)
{
  if (self->group == NULL)
    return;

  g_signal_handlers_disconnect_by_data (self->group, self);
  g_object_weak_unref (G_OBJECT (g_steal_pointer (&self->group)), on_group_gone, self);
}

static void
withdraw (McpActionOffer *self)
{
  g_autoptr (McpTool) tool = g_steal_pointer (&self->tool);

  g_clear_pointer (&self->schemas, g_free);

  /* If the application has removed the tool or closed the server, it must not come back. */
  if (tool != NULL && self->server != NULL && !mcp_server_remove (self->server, MCP_FEATURE (tool)))
    end_offer (self);
}

static void
update (McpActionOffer *self)
{
  g_auto (Snapshot) action = { 0 };
  g_autoptr (GError) error = NULL;
  g_autofree char *input = NULL;
  g_autofree char *output = NULL;
  g_autofree char *schemas = NULL;

  if (take_snapshot (self, &action))
    {
      input = write_schema ("value", action.type, action.hint, action.use != USE_TOGGLE);
      if (action.state != NULL)
        output = write_schema ("state", g_variant_get_type (action.state), NULL, TRUE);
      schemas = g_strconcat (input, output, NULL);
    }

  if (g_strcmp0 (schemas, self->schemas) == 0)
    return;

  withdraw (self);
  if (schemas == NULL || self->group == NULL || self->server == NULL)
    return;

  self->schemas = g_steal_pointer (&schemas);
  self->tool = mcp_tool_new (self->tool_name, self->description, input);
  mcp_tool_set_hints (self->tool, self->hints);
  if (output != NULL)
    mcp_tool_set_output_schema (self->tool, output);

  if (!mcp_server_add_tool (self->server, self->tool, call_action, g_object_ref (self),
                            g_object_unref, &error))
    {
      g_warning ("Cannot offer the action “%s”: %s", self->action_name, error->message);
      g_clear_object (&self->tool);
    }
}

static void
on_group_gone (gpointer data, GObject *group)
{
  g_autoptr (McpActionOffer) self = g_object_ref (data);

  self->group = NULL;
  withdraw (self);
  if (self->server != NULL)
    g_ptr_array_remove_fast (g_object_get_data (G_OBJECT (self->server), OFFERS_KEY), self);
}

static void
mcp_action_offer_finalize (GObject *object)
{
  McpActionOffer *self = MCP_ACTION_OFFER (object);

  end_offer (self);
  g_clear_weak_pointer (&self->server);
  g_clear_object (&self->tool);
  g_free (self->schemas);
  g_free (self->description);
  g_free (self->tool_name);
  g_free (self->action_name);

  G_OBJECT_CLASS (mcp_action_offer_parent_class)->finalize (object);
}

static void
mcp_action_offer_class_init (McpActionOfferClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_action_offer_finalize;
}

static void
mcp_action_offer_init (McpActionOffer *self)
{
}

static void
watch (McpActionOffer *self, const char *signal_name, void (*callback) (McpActionOffer *self))
{
  g_autofree char *detailed = g_strconcat (signal_name, "::", self->action_name, NULL);

  g_signal_connect_swapped (self->group, detailed, G_CALLBACK (callback), self);
}

static GPtrArray *
ensure_offers (McpServer *server)
{
  GPtrArray *offers = g_object_get_data (G_OBJECT (server), OFFERS_KEY);

  if (offers == NULL)
    {
      offers = g_ptr_array_new_with_free_func (g_object_unref);
      g_object_set_data_full (G_OBJECT (server), OFFERS_KEY, offers,
                              (GDestroyNotify) g_ptr_array_unref);
    }

  return offers;
}

/**
 * mcp_server_add_action:
 * @self: a server
 * @group: actions on the main context of @self, such as an application or a window
 * @action_name: the action to offer, which need not exist yet
 * @tool_name: (nullable): a name that no other tool has, or %NULL for that of the action
 * @description: what the action does and what its argument means, for a model
 * @hints: what the tool says about its effects
 *
 * Offers an action as a tool. The tool is listed while the action exists and is enabled, and
 * clients hear of each change. The offer ends when @group is finalized or the tool is passed to
 * [method@Server.remove].
 *
 * The tool's one argument is `value`, as [func@variant_type_to_schema] describes it:
 *
 * - An action with a parameter is activated with it.
 * - An action with only a boolean state is activated, unless `value` is given and is the state.
 * - An action with only another state is asked to change to `value`, if it has a state hint or
 *   does not handle activation.
 * - Any other action has no argument, and is activated.
 *
 * A state hint limits `value`, and is read again whenever the state changes. A stateful action
 * answers with `{"state": …}` as it is when the activation returns.
 */
void
mcp_server_add_action (McpServer *self,
                       GActionGroup *group,
                       const char *action_name,
                       const char *tool_name,
                       const char *description,
                       McpToolHints hints)
{
  McpActionOffer *offer;

  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (G_IS_ACTION_GROUP (group));
  g_return_if_fail (action_name != NULL && g_action_name_is_valid (action_name));
  g_return_if_fail (description != NULL);

  offer = g_object_new (mcp_action_offer_get_type (), NULL);
  offer->group = group;
  offer->action_name = g_strdup (action_name);
  offer->tool_name = g_strdup (tool_name != NULL ? tool_name : action_name);
  offer->description = g_strdup (description);
  offer->hints = hints;
  g_set_weak_pointer (&offer->server, self);
  g_object_weak_ref (G_OBJECT (group), on_group_gone, offer);
  g_ptr_array_add (ensure_offers (self), offer);

  watch (offer, "action-added", update);
  watch (offer, "action-enabled-changed", update);
  watch (offer, "action-state-changed", update);
  watch (offer, "action-removed", withdraw);
  if (G_IS_APPLICATION (group))
    g_signal_connect_swapped (group, "notify::is-registered", G_CALLBACK (update), offer);

  update (offer);
}
