/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "cli-dialog.h"
#include "cli-terminal.h"
#include "protocol/mcp-node-private.h"

#include <errno.h>
#include <termios.h>
#include <unistd.h>

/* A terminal delivers no longer line. */
#define MAX_LINE 4096

typedef struct
{
  const char *value;
  const char *title;
} Choice;

gboolean
mcp_cli_dialog_is_over (McpCliDialog *self)
{
  return g_cancellable_is_cancelled (self->cancellables[0]) ||
         g_cancellable_is_cancelled (self->cancellables[1]);
}

void
mcp_cli_dialog_begin (McpCliDialog *self)
{
  tcflush (STDIN_FILENO, TCIFLUSH);
}

static gboolean
wait_for_input (McpCliDialog *self)
{
  GPollFD fds[] = { { STDIN_FILENO, G_IO_IN, 0 }, { -1, 0, 0 }, { -1, 0, 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (self->cancellables); i++)
    g_cancellable_make_pollfd (self->cancellables[i], &fds[i + 1]);

  while (g_poll (fds, G_N_ELEMENTS (fds), -1) < 0 && errno == EINTR)
    continue;

  for (gsize i = 0; i < G_N_ELEMENTS (self->cancellables); i++)
    g_cancellable_release_fd (self->cancellables[i]);

  return !mcp_cli_dialog_is_over (self);
}

char *
mcp_cli_dialog_read (McpCliDialog *self, const char *prompt)
{
  char line[MAX_LINE];
  gssize length;

  mcp_cli_print (stderr, "%s ", prompt);
  length = wait_for_input (self) ? read (STDIN_FILENO, line, sizeof line) : 0;
  if (length <= 0)
    {
      mcp_cli_print (stderr, "\n");
      return NULL;
    }

  return g_utf8_make_valid (line, length - (line[length - 1] == '\n'));
}

static gboolean
parse_yes_or_no (const char *text, gboolean *yes)
{
  /* Translators: the answers that mean yes. Keep the English ones. */
  g_auto (GStrv) agreeing = g_strsplit (_ ("y;yes;true"), ";", -1);
  /* Translators: the answers that mean no. Keep the English ones. */
  g_auto (GStrv) refusing = g_strsplit (_ ("n;no;false"), ";", -1);
  g_autofree char *word = g_strstrip (g_utf8_strdown (text, -1));

  *yes = g_strv_contains ((const char *const *) agreeing, word);
  return *yes || g_strv_contains ((const char *const *) refusing, word);
}

gboolean
mcp_cli_dialog_confirm (McpCliDialog *self, const char *prompt, gboolean preset, gboolean *agreed)
{
  g_autofree char *question = g_strdup_printf ("%s %s", prompt, preset ? _ ("[Y/n]") : _ ("[y/N]"));

  for (;;)
    {
      g_autofree char *reply = mcp_cli_dialog_read (self, question);

      *agreed = preset;
      if (reply == NULL || reply[0] == '\0' || parse_yes_or_no (reply, agreed))
        return reply != NULL;
    }
}

/* The protocol has five ways to write choices. */
static GArray *
list_choices (JsonObject *field)
{
  JsonObject *items = mcp_json_object_get_object (field, "items");
  JsonArray *values = mcp_json_object_get_array (items != NULL ? items : field, "enum");
  JsonArray *names = mcp_json_object_get_array (field, "enumNames");
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (Choice));

  if (values == NULL)
    values = items != NULL ? mcp_json_object_get_array (items, "anyOf")
                           : mcp_json_object_get_array (field, "oneOf");

  for (guint i = 0; values != NULL && i < json_array_get_length (values); i++)
    {
      JsonNode *value = json_array_get_element (values, i);
      JsonObject *option = mcp_json_node_get_object (value);
      Choice choice = { mcp_json_node_get_string (
                            option != NULL ? mcp_json_object_get (option, "const") : value),
                        mcp_json_object_get_string (option, "title") };

      if (names != NULL && i < json_array_get_length (names))
        choice.title = mcp_json_node_get_string (json_array_get_element (names, i));
      if (choice.value != NULL)
        g_array_append_val (choices, choice);
    }

  return choices;
}

/* @text is a value, or else its number in the list. */
static const char *
choose (GArray *choices, const char *text)
{
  guint64 number;

  for (guint i = 0; i < choices->len; i++)
    if (g_str_equal (g_array_index (choices, Choice, i).value, text))
      return text;

  if (choices->len > 0 && g_ascii_string_to_unsigned (text, 10, 1, choices->len, &number, NULL))
    return g_array_index (choices, Choice, number - 1).value;

  return text;
}

static JsonNode *
parse_field (JsonObject *field, GArray *choices, const char *text, GError **error)
{
  McpCliTypes types = mcp_cli_types_from_schema (NULL, field);
  g_autoptr (JsonNode) definition = json_node_init_object (json_node_alloc (), field);
  g_autoptr (McpSchema) schema = mcp_schema_new (definition, NULL);
  g_autoptr (JsonNode) value = NULL;
  gboolean yes;

  if (types == MCP_CLI_TYPES_ARRAY)
    {
      g_auto (GStrv) items = g_strsplit (text, ",", -1);
      g_autoptr (JsonArray) array = json_array_new ();

      for (gsize i = 0; items[i] != NULL; i++)
        json_array_add_string_element (array, choose (choices, g_strstrip (items[i])));
      value = json_node_init_array (json_node_alloc (), array);
    }
  else if (types == MCP_CLI_TYPES_BOOLEAN && parse_yes_or_no (text, &yes))
    value = json_node_init_boolean (json_node_alloc (), yes);
  else
    value = mcp_cli_parse_value (choose (choices, text), types, error);

  if (value == NULL || (schema != NULL && !mcp_schema_validate (schema, value, error)))
    return NULL;

  return g_steal_pointer (&value);
}

static char *
build_prompt (const char *name, JsonObject *field, gboolean required)
{
  const char *title = mcp_json_object_get_string (field, "title");
  JsonNode *preset = mcp_json_object_get (field, "default");
  McpCliTypes types = mcp_cli_types_from_schema (NULL, field);
  g_autofree char *type = mcp_cli_types_to_string (types);
  GString *prompt = g_string_new (NULL);

  g_string_append_printf (prompt, "  %s", title != NULL ? title : name);

  if (types == MCP_CLI_TYPES_BOOLEAN)
    g_string_append_printf (prompt, " (%s)", _ ("y/n"));
  else if (types == MCP_CLI_TYPES_ARRAY)
    g_string_append_printf (prompt, " (%s)", _ ("several, with commas"));
  else if (types != MCP_CLI_TYPES_STRING)
    g_string_append_printf (prompt, " (%s)", type);

  if (preset != NULL)
    {
      g_autofree char *json = mcp_json_to_string (preset, FALSE);

      g_string_append_printf (
          prompt, " [%s]",
          mcp_json_node_get_string (preset) != NULL ? mcp_json_node_get_string (preset) : json);
    }
  else if (!required)
    {
      g_string_append_printf (prompt, " [%s]", _ ("optional"));
    }

  return g_string_free (g_string_append_c (prompt, ':'), FALSE);
}

static gboolean
fill_field (McpCliDialog *self,
            JsonObject *values,
            const char *name,
            JsonObject *field,
            gboolean required)
{
  g_autoptr (GArray) choices = list_choices (field);
  g_autofree char *prompt = build_prompt (name, field, required);
  JsonNode *preset = mcp_json_object_get (field, "default");
  JsonNode *value = NULL;

  if (mcp_json_object_get_string (field, "description") != NULL)
    mcp_cli_print_styled (stderr, MCP_CLI_STYLE_DIM, "  %s\n",
                          mcp_json_object_get_string (field, "description"));

  for (guint i = 0; i < choices->len; i++)
    {
      const Choice *choice = &g_array_index (choices, Choice, i);

      mcp_cli_print (stderr, "    %u) %s\n", i + 1,
                     choice->title != NULL ? choice->title : choice->value);
    }

  while (value == NULL)
    {
      g_autofree char *text = mcp_cli_dialog_read (self, prompt);
      g_autoptr (GError) error = NULL;

      if (text == NULL || (text[0] == '\0' && preset == NULL && !required))
        return text != NULL;

      if (text[0] != '\0')
        value = parse_field (field, choices, text, &error);
      else if (preset != NULL)
        value = mcp_node_copy (preset);

      if (value == NULL)
        mcp_cli_print_styled (stderr, MCP_CLI_STYLE_WARNING, "  %s\n",
                              error != NULL ? error->message
                                            : _ ("This is required; Ctrl-D cancels"));
    }

  json_object_set_member (values, name, value);
  return TRUE;
}

JsonNode *
mcp_cli_dialog_fill (McpCliDialog *self, JsonObject *schema)
{
  JsonObject *fields = mcp_json_object_get_object (schema, "properties");
  g_autoptr (GList) names = fields != NULL ? json_object_get_members (fields) : NULL;
  g_autoptr (JsonObject) values = json_object_new ();

  for (const GList *l = names; l != NULL; l = l->next)
    {
      JsonObject *field = mcp_json_object_get_object (fields, l->data);

      if (field != NULL &&
          !fill_field (self, values, l->data, field, mcp_cli_schema_requires (schema, l->data)))
        return NULL;
    }

  return json_node_init_object (json_node_alloc (), values);
}
