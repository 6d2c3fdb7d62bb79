/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-field-private.h"

#include <glib/gi18n-lib.h>

#include "mcp-adw-util-private.h"

/* Gives NULL with no error if nothing was entered. */
typedef JsonNode *(*ReadFunc) (McpAdwField *self, GError **error);

struct _McpAdwField
{
  char *name;
  char *description;
  McpSchema *schema; /* of an object with this member; NULL if that cannot be compiled */
  gboolean is_required;
  gboolean has_default;
  gboolean is_edited;
  void (*changed) (gpointer user_data);
  gpointer user_data;

  GtkWidget *box;
  GtkWidget *row;
  GtkWidget *note;
  ReadFunc read;
  GPtrArray *choices; /* JsonNode; NULL stands for no choice */
  GPtrArray *toggles; /* a switch, or a check button for each choice */
};

static void
on_edited (McpAdwField *self)
{
  self->is_edited = TRUE;
  self->changed (self->user_data);
}

/* Reading schemas */

static JsonObject *
get_item (JsonArray *array, guint i)
{
  return mcp_json_node_get_object (json_array_get_element (array, i));
}

/* Looks through a local reference, and through a choice between one type and null. */
static JsonObject *
simplify (JsonObject *root, JsonObject *schema)
{
  JsonArray *branches = mcp_json_object_get_array (schema, "anyOf");
  const char *reference;

  if (mcp_json_array_get_length (branches) == 2 &&
      g_strcmp0 (mcp_json_object_get_string (get_item (branches, 1), "type"), "null") == 0)
    schema = get_item (branches, 0);

  reference = mcp_json_object_get_string (schema, "$ref");
  if (reference != NULL && g_str_has_prefix (reference, "#/$defs/"))
    return mcp_json_object_get_object (mcp_json_object_get_object (root, "$defs"),
                                       reference + strlen ("#/$defs/"));
  return schema;
}

static gboolean
has_type (JsonObject *schema, const char *type)
{
  return g_strcmp0 (mcp_json_object_get_string (schema, "type"), type) == 0;
}

static char *
dup_text (JsonNode *value)
{
  return g_strdup (mcp_json_node_get_string (value)) ?: mcp_json_to_string (value, FALSE);
}

/* From "enum", or from branches that each have a "const". FALSE if it has neither. */
static gboolean
read_choices (McpAdwField *self, JsonObject *schema, GtkStringList *titles)
{
  JsonArray *values = mcp_json_object_get_array (schema, "enum");
  JsonArray *names = mcp_json_object_get_array (schema, "enumNames");
  JsonArray *branches =
      mcp_json_object_get_array (schema, "oneOf") ?: mcp_json_object_get_array (schema, "anyOf");
  guint n_choices = mcp_json_array_get_length (values ?: branches);

  for (guint i = 0; values == NULL && i < n_choices; i++)
    if (mcp_json_object_get (get_item (branches, i), "const") == NULL)
      return FALSE;

  for (guint i = 0; i < n_choices; i++)
    {
      JsonNode *value = values != NULL ? json_array_get_element (values, i)
                                       : mcp_json_object_get (get_item (branches, i), "const");
      JsonNode *title = values == NULL ? mcp_json_object_get (get_item (branches, i), "title")
                        : i < mcp_json_array_get_length (names) ? json_array_get_element (names, i)
                                                                : NULL;

      g_ptr_array_add (self->choices, json_node_ref (value));
      gtk_string_list_take (titles, dup_text (title ?: value));
    }

  return n_choices > 0;
}

static McpSchema *
compile (JsonObject *root, const char *name, JsonNode *schema)
{
  static const char *const shared_keys[] = { "$schema", "$defs", "definitions" };
  g_autoptr (JsonNode) wrapper = mcp_json_parse ("{\"properties\": {}}", -1, NULL);
  JsonObject *object = json_node_get_object (wrapper);

  json_object_set_member (json_object_get_object_member (object, "properties"), name,
                          json_node_copy (schema));
  for (gsize i = 0; i < G_N_ELEMENTS (shared_keys); i++)
    if (json_object_has_member (root, shared_keys[i]))
      json_object_set_member (object, shared_keys[i],
                              json_object_dup_member (root, shared_keys[i]));

  return mcp_schema_new (wrapper, NULL);
}

/* The kinds of control */

static JsonNode *
read_string (McpAdwField *self, GError **error)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->row));

  return *text != '\0' ? json_node_init_string (json_node_alloc (), text) : NULL;
}

static JsonNode *
read_json (McpAdwField *self, GError **error)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->row));

  return *text != '\0' ? mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, error) : NULL;
}

static JsonNode *
read_number (McpAdwField *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  JsonNode *value = read_json (self, &cause);

  if (cause != NULL)
    g_set_error_literal (error, cause->domain, cause->code,
                         _ ("Enter a number, such as 12 or 0.5"));
  return value;
}

static void
build_entry (McpAdwField *self, const char *title, JsonObject *schema, JsonNode *preset)
{
  gboolean is_number = has_type (schema, "integer") || has_type (schema, "number");
  gboolean is_string = has_type (schema, "string");
  gboolean is_secret = g_strcmp0 (mcp_json_object_get_string (schema, "format"), "password") == 0;
  g_autofree char *label =
      is_number || is_string ? g_strdup (title) : g_strdup_printf (_ ("%s, as JSON"), title);
  g_autofree char *text = preset == NULL ? NULL
                          : is_string    ? dup_text (preset)
                                         : mcp_json_to_string (preset, FALSE);

  self->read = is_string ? read_string : is_number ? read_number : read_json;
  self->row = mcp_adw_row_new (is_secret ? ADW_TYPE_PASSWORD_ENTRY_ROW : ADW_TYPE_ENTRY_ROW, label);
  adw_entry_row_set_activates_default (ADW_ENTRY_ROW (self->row), TRUE);
  gtk_editable_set_text (GTK_EDITABLE (self->row), text ?: "");
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (gtk_editable_get_delegate (GTK_EDITABLE (self->row))),
      GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_signal_connect_swapped (self->row, "changed", G_CALLBACK (on_edited), self);
}

static JsonNode *
read_switch (McpAdwField *self, GError **error)
{
  gboolean active = gtk_switch_get_active (self->toggles->pdata[0]);

  return active || self->is_edited || self->is_required
             ? json_node_init_boolean (json_node_alloc (), active)
             : NULL;
}

static void
build_switch (McpAdwField *self, const char *title, JsonNode *preset)
{
  GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, "active",
                                    mcp_json_node_get_boolean (preset, FALSE), NULL);

  self->read = read_switch;
  self->row = mcp_adw_row_new (ADW_TYPE_ACTION_ROW, title);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self->row), toggle);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self->row), toggle);
  g_ptr_array_add (self->toggles, toggle);
  g_signal_connect_swapped (toggle, "notify::active", G_CALLBACK (on_edited), self);
}

static JsonNode *
read_combo (McpAdwField *self, GError **error)
{
  JsonNode *choice = self->choices->pdata[adw_combo_row_get_selected (ADW_COMBO_ROW (self->row))];

  return choice != NULL ? json_node_copy (choice) : NULL;
}

static void
build_combo (McpAdwField *self, const char *title, GtkStringList *titles, JsonNode *preset)
{
  guint selected = 0;

  /* Nothing is chosen for the user. */
  if (preset == NULL ||
      !g_ptr_array_find_with_equal_func (self->choices, preset, json_node_equal, &selected))
    {
      gtk_string_list_splice (titles, 0, 0, (const char *[]){ _ ("Not Set"), NULL });
      g_ptr_array_insert (self->choices, 0, NULL);
    }

  self->read = read_combo;
  self->row = mcp_adw_row_new (ADW_TYPE_COMBO_ROW, title);
  adw_combo_row_set_model (ADW_COMBO_ROW (self->row), G_LIST_MODEL (titles));
  adw_combo_row_set_selected (ADW_COMBO_ROW (self->row), selected);
  g_signal_connect_swapped (self->row, "notify::selected", G_CALLBACK (on_edited), self);
}

static JsonNode *
read_checks (McpAdwField *self, GError **error)
{
  g_autoptr (JsonArray) chosen = json_array_new ();

  for (guint i = 0; i < self->toggles->len; i++)
    if (gtk_check_button_get_active (self->toggles->pdata[i]))
      json_array_add_element (chosen, json_node_copy (self->choices->pdata[i]));

  /* Left out, it would mean its default. */
  if (json_array_get_length (chosen) == 0 && !self->has_default && !self->is_required)
    return NULL;
  return json_node_init_array (json_node_alloc (), chosen);
}

static gboolean
contains (JsonArray *array, JsonNode *value)
{
  for (guint i = 0; i < mcp_json_array_get_length (array); i++)
    if (json_node_equal (json_array_get_element (array, i), value))
      return TRUE;

  return FALSE;
}

static void
build_checks (McpAdwField *self, const char *title, GtkStringList *titles, JsonNode *preset)
{
  self->read = read_checks;
  self->has_default = mcp_json_array_get_length (mcp_json_node_get_array (preset)) > 0;
  self->row = mcp_adw_row_new (ADW_TYPE_EXPANDER_ROW, title);
  adw_expander_row_set_expanded (ADW_EXPANDER_ROW (self->row), TRUE);

  for (guint i = 0; i < self->choices->len; i++)
    {
      GtkWidget *row =
          mcp_adw_row_new (ADW_TYPE_ACTION_ROW, gtk_string_list_get_string (titles, i));
      GtkWidget *check =
          g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, "active",
                        contains (mcp_json_node_get_array (preset), self->choices->pdata[i]), NULL);

      adw_action_row_add_prefix (ADW_ACTION_ROW (row), check);
      adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), check);
      adw_expander_row_add_row (ADW_EXPANDER_ROW (self->row), row);
      g_ptr_array_add (self->toggles, check);
      g_signal_connect_swapped (check, "toggled", G_CALLBACK (on_edited), self);
    }
}

static void
build_row (McpAdwField *self, JsonObject *root, JsonObject *given)
{
  JsonObject *schema = simplify (root, given);
  JsonNode *preset = mcp_json_object_get (given, "default");
  const char *name = mcp_json_object_get_string (given, "title") ?: self->name;
  g_autofree char *title =
      self->is_required ? g_strdup_printf (_ ("%s (required)"), name) : g_strdup (name);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  if (preset != NULL && JSON_NODE_HOLDS_NULL (preset))
    preset = NULL;

  if (read_choices (self, schema, titles))
    build_combo (self, title, titles, preset);
  else if (has_type (schema, "boolean"))
    build_switch (self, name, preset);
  else if (has_type (schema, "array") &&
           read_choices (self, simplify (root, mcp_json_object_get_object (schema, "items")),
                         titles))
    build_checks (self, title, titles, preset);
  else
    build_entry (self, title, schema, preset);
}

static void
choice_free (gpointer choice)
{
  if (choice != NULL)
    json_node_unref (choice);
}

McpAdwField *
mcp_adw_field_new (JsonObject *root,
                   const char *name,
                   void (*changed) (gpointer),
                   gpointer user_data)
{
  JsonNode *schema = mcp_json_object_get (mcp_json_object_get_object (root, "properties"), name);
  g_autoptr (JsonNode) key = json_node_init_string (json_node_alloc (), name);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  McpAdwField *self = g_new0 (McpAdwField, 1);

  self->name = g_strdup (name);
  self->description =
      g_strdup (mcp_json_object_get_string (mcp_json_node_get_object (schema), "description"));
  self->schema = compile (root, name, schema);
  self->is_required = contains (mcp_json_object_get_array (root, "required"), key);
  self->changed = changed;
  self->user_data = user_data;
  self->choices = g_ptr_array_new_with_free_func (choice_free);
  self->toggles = g_ptr_array_new ();
  build_row (self, root, mcp_json_node_get_object (schema));

  self->note = mcp_adw_label_new (NULL, "caption");
  gtk_widget_set_margin_start (self->note, 12);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (self->row), GTK_ACCESSIBLE_RELATION_DESCRIBED_BY,
                                  self->note, NULL, -1);

  self->box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  gtk_widget_add_css_class (list, "boxed-list");
  gtk_list_box_append (GTK_LIST_BOX (list), self->row);
  gtk_box_append (GTK_BOX (self->box), list);
  gtk_box_append (GTK_BOX (self->box), self->note);
  return self;
}

void
mcp_adw_field_free (McpAdwField *self)
{
  g_signal_handlers_disconnect_by_data (self->row, self);
  for (guint i = 0; i < self->toggles->len; i++)
    g_signal_handlers_disconnect_by_data (self->toggles->pdata[i], self);

  g_ptr_array_unref (self->toggles);
  g_ptr_array_unref (self->choices);
  g_clear_object (&self->schema);
  g_free (self->description);
  g_free (self->name);
  g_free (self);
}

GtkWidget *
mcp_adw_field_get_widget (McpAdwField *self)
{
  return self->box;
}

static void
set_class (GtkWidget *widget, const char *name, gboolean is_set)
{
  (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, name);
}

static void
show_fault (McpAdwField *self, const GError *fault)
{
  const char *text = fault != NULL ? fault->message : self->description;

  gtk_label_set_text (GTK_LABEL (self->note), text ?: "");
  gtk_widget_set_visible (self->note, text != NULL);
  set_class (self->note, "dim-label", fault == NULL);
  set_class (self->note, "error", fault != NULL);
  set_class (self->row, "error", fault != NULL);
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (self->row), GTK_ACCESSIBLE_STATE_INVALID,
      fault != NULL ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
}

gboolean
mcp_adw_field_read (McpAdwField *self, JsonObject *values)
{
  g_autoptr (GError) fault = NULL;
  g_autoptr (JsonNode) value = self->read (self, &fault);
  g_autoptr (JsonNode) alone = mcp_json_parse ("{}", -1, NULL);

  if (value != NULL)
    {
      json_object_set_member (values, self->name, json_node_copy (value));
      json_object_set_member (json_node_get_object (alone), self->name, json_node_copy (value));
      if (self->schema != NULL)
        mcp_schema_validate (self->schema, alone, &fault);
    }

  show_fault (self, fault);
  return fault == NULL && (value != NULL || !self->is_required);
}
