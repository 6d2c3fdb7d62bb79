/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-form.h"

#include "mcp-adw-field-private.h"

/**
 * McpAdwForm:
 *
 * A form for the JSON Schema of an object, such as a tool's input. It is checked as the user types.
 *
 * Text, numbers, booleans and choices have controls of their own; any other value is typed as JSON.
 * A field that is left empty is left out.
 *
 * Since: 1.2
 */
struct _McpAdwForm
{
  AdwBin parent_instance;

  GPtrArray *fields;
  JsonNode *value;
  gboolean valid;
};

G_DEFINE_FINAL_TYPE (McpAdwForm, mcp_adw_form, ADW_TYPE_BIN)

enum
{
  PROP_VALID = 1,
  N_PROPERTIES
};

static GParamSpec *properties[N_PROPERTIES];

static void
mcp_adw_form_dispose (GObject *object)
{
  McpAdwForm *self = MCP_ADW_FORM (object);

  g_clear_pointer (&self->fields, g_ptr_array_unref);
  g_clear_pointer (&self->value, json_node_unref);

  G_OBJECT_CLASS (mcp_adw_form_parent_class)->dispose (object);
}

static void
mcp_adw_form_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_VALID)
    g_value_set_boolean (value, MCP_ADW_FORM (object)->valid);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
mcp_adw_form_class_init (McpAdwFormClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = mcp_adw_form_dispose;
  object_class->get_property = mcp_adw_form_get_property;

  /**
   * McpAdwForm:valid:
   *
   * Whether each field fits its schema, and each that is required is filled in.
   *
   * Since: 1.2
   */
  properties[PROP_VALID] =
      g_param_spec_boolean ("valid", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPERTIES, properties);
}

static void
mcp_adw_form_init (McpAdwForm *self)
{
  self->fields = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_adw_field_free);
}

static void
read_fields (gpointer data)
{
  McpAdwForm *self = data;
  gboolean valid = TRUE;

  g_clear_pointer (&self->value, json_node_unref);
  self->value = mcp_json_parse ("{}", -1, NULL);
  for (guint i = 0; i < self->fields->len; i++)
    valid &= mcp_adw_field_read (self->fields->pdata[i], json_node_get_object (self->value));

  if (self->valid == valid)
    return;

  self->valid = valid;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_VALID]);
}

/**
 * mcp_adw_form_new:
 * @schema: (nullable): the schema of an object
 *
 * Creates a form with a field for each of the schema's properties.
 *
 * Returns: the form
 *
 * Since: 1.2
 */
GtkWidget *
mcp_adw_form_new (JsonNode *schema)
{
  JsonObject *root = mcp_json_node_get_object (schema);
  JsonObject *members = mcp_json_object_get_object (root, "properties");
  g_autoptr (GList) names = members != NULL ? json_object_get_members (members) : NULL;
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  McpAdwForm *self = g_object_new (MCP_ADW_TYPE_FORM, "child", box, "visible", names != NULL, NULL);

  for (GList *name = names; name != NULL; name = name->next)
    {
      McpAdwField *field = mcp_adw_field_new (root, name->data, read_fields, self);

      g_ptr_array_add (self->fields, field);
      gtk_box_append (GTK_BOX (box), mcp_adw_field_get_widget (field));
    }

  read_fields (self);
  return GTK_WIDGET (self);
}

/**
 * mcp_adw_form_get_valid:
 * @self: a form
 *
 * Gets [property@Form:valid].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_adw_form_get_valid (McpAdwForm *self)
{
  g_return_val_if_fail (MCP_ADW_IS_FORM (self), FALSE);

  return self->valid;
}

/**
 * mcp_adw_form_dup_value:
 * @self: a form
 *
 * Gets what the user has entered. Numbers have all their digits.
 *
 * Returns: (transfer full): an object
 *
 * Since: 1.2
 */
JsonNode *
mcp_adw_form_dup_value (McpAdwForm *self)
{
  g_return_val_if_fail (MCP_ADW_IS_FORM (self), NULL);

  return json_node_ref (self->value);
}
