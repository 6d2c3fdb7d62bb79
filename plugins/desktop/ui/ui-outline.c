/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-outline.h"

#include "ui-reader.h"

#define MAX_NAME_CHARACTERS 300
#define MAX_OUTLINE_BYTES 24000

static const struct
{
  UiState state;
  const char *word;
} shown_states[] = {
  { UI_STATE_CHECKED, "checked" },   { UI_STATE_INDETERMINATE, "mixed" },
  { UI_STATE_PRESSED, "pressed" },   { UI_STATE_SELECTED, "selected" },
  { UI_STATE_EXPANDED, "expanded" }, { UI_STATE_MODAL, "modal" },
};

/* An application's text must not pass for a line of the outline, or for a reference. */
static void
append_text (GString *line, const char *text, glong max_characters)
{
  for (; *text != '\0' && max_characters > 0; text = g_utf8_next_char (text), max_characters--)
    {
      gunichar c = g_utf8_get_char (text);

      if (c == '"' || c == '\\' || g_str_has_prefix (text, "[ref="))
        g_string_append_printf (line, "\\%c", *text);
      else if (c == '\n' || c == '\t')
        g_string_append (line, c == '\n' ? "\\n" : "\\t");
      else if (g_unichar_iscntrl (c) || c == 0x2028 || c == 0x2029)
        g_string_append_printf (line, "\\u%04x", c);
      else
        g_string_append_unichar (line, c);
    }

  if (*text != '\0')
    g_string_append (line, "…");
}

static void
append_states (GString *line, const UiNode *node)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shown_states); i++)
    if (ui_node_has (node, shown_states[i].state))
      g_string_append_printf (line, " [%s]", shown_states[i].word);

  if (ui_node_has (node, UI_STATE_EXPANDABLE) && !ui_node_has (node, UI_STATE_EXPANDED) &&
      node->kind != UI_KIND_BUTTON)
    g_string_append (line, " [collapsed]");
  if (node->kind >= UI_KIND_ITEM && !ui_node_has (node, UI_STATE_SENSITIVE))
    g_string_append (line, " [disabled]");
  if (node->kind == UI_KIND_TEXT &&
      (ui_node_has (node, UI_STATE_READ_ONLY) || !ui_node_has (node, UI_STATE_EDITABLE)))
    g_string_append (line, " [read-only]");
  if (node->value != NULL && node->n_characters > g_utf8_strlen (node->value, -1))
    g_string_append_printf (line, " [%ld of %d characters]", g_utf8_strlen (node->value, -1),
                            node->n_characters);
  if (node->n_children > UI_PAGE_CHILDREN)
    g_string_append_printf (line, " [from %d of %d items]", node->first_child, node->n_children);
}

char *
ui_outline_describe (UiRefs *refs, const UiNode *node)
{
  GString *line = g_string_new (node->role);

  if (*node->name != '\0')
    {
      g_string_append (line, " \"");
      append_text (line, node->name, MAX_NAME_CHARACTERS);
      g_string_append_c (line, '"');
    }

  if (node->value != NULL)
    {
      g_string_append (line, ": ");
      append_text (line, node->value, G_MAXLONG);
    }

  append_states (line, node);
  if ((node->kind != UI_KIND_LABEL && node->kind != UI_KIND_IMAGE) ||
      node->n_characters > MAX_NAME_CHARACTERS)
    g_string_append_printf (line, " [ref=e%u]", ui_refs_add (refs, node));
  return g_string_free (line, FALSE);
}

static gboolean
says (const UiNode *node, const char *text)
{
  g_autofree char *own = g_strjoin ("\n", node->name ?: "", node->value, NULL);
  g_autofree char *folded = g_utf8_casefold (own, -1);
  g_autofree char *wanted = g_utf8_casefold (text, -1);

  return strstr (folded, wanted) != NULL;
}

gboolean
ui_outline_has_text (const UiNode *node, const char *text)
{
  gboolean found = says (node, text);

  for (guint i = 0; !found && i < node->children->len; i++)
    found = ui_outline_has_text (node->children->pdata[i], text);
  return found;
}

static void
add (GPtrArray *lines, UiRefs *refs, const UiNode *node, const char *query, int depth)
{
  g_autofree char *line = NULL;

  if (query != NULL && !ui_outline_has_text (node, query))
    return;

  line = ui_outline_describe (refs, node);
  g_ptr_array_add (lines, g_strdup_printf ("%*s- %s", 2 * depth, "", line));

  /* The controls of an item that matches are what is wanted. */
  if (query != NULL && node->kind == UI_KIND_ITEM && says (node, query))
    query = NULL;
  for (guint i = 0; i < node->children->len; i++)
    add (lines, refs, node->children->pdata[i], query, depth + 1);
}

void
ui_outline_add (GPtrArray *lines, UiRefs *refs, const UiNode *node, const char *query)
{
  if (node->parent != NULL)
    {
      add (lines, refs, node, query, 0);
      return;
    }

  for (guint i = 0; i < node->children->len; i++)
    add (lines, refs, node->children->pdata[i], query, 0);
  if (node->n_children > 0)
    g_ptr_array_add (lines,
                     g_strdup_printf ("(Only the first %d objects were read.)", node->n_children));
}

char *
ui_outline_join (GPtrArray *lines)
{
  GString *text = g_string_new (NULL);
  guint i;

  for (i = 0; i < lines->len && text->len < MAX_OUTLINE_BYTES; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", (char *) lines->pdata[i]);

  if (i < lines->len)
    g_string_append_printf (text, "\n(%u more lines. Narrow ui_snapshot with ref or query.)",
                            lines->len - i);
  return g_string_free (text, FALSE);
}

static const char *
skip_marker (const char *line)
{
  return line + strspn (line, " ") + (strstr (line, "- ") != NULL ? strlen ("- ") : 0);
}

/* Those of @lines that @others has less often. */
static void
add_unmatched (GPtrArray *changes, char sign, GPtrArray *lines, GPtrArray *others)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < others->len; i++)
    {
      char *line = (char *) skip_marker (others->pdata[i]);

      g_hash_table_insert (
          counts, line, GINT_TO_POINTER (GPOINTER_TO_INT (g_hash_table_lookup (counts, line)) + 1));
    }

  for (guint i = 0; i < lines->len; i++)
    {
      char *line = (char *) skip_marker (lines->pdata[i]);
      int count = GPOINTER_TO_INT (g_hash_table_lookup (counts, line));

      if (count > 0)
        g_hash_table_insert (counts, line, GINT_TO_POINTER (count - 1));
      else
        g_ptr_array_add (changes, g_strdup_printf ("%c %s", sign, line));
    }
}

GPtrArray *
ui_outline_compare (GPtrArray *before, GPtrArray *after)
{
  GPtrArray *changes = g_ptr_array_new_with_free_func (g_free);

  add_unmatched (changes, '+', after, before);
  add_unmatched (changes, '-', before, after);
  return changes;
}
