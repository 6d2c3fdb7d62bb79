/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-tidy.h"

#include "ui-reader.h"

static gboolean
is_empty (const char *text)
{
  return text == NULL || *text == '\0';
}

static void
set_name (UiNode *node, const char *name)
{
  char *copy = g_strdup (name);

  g_free (node->name);
  node->name = copy;
}

/* GTK 4 names what has no name after its type. A label does say what it seems to. */
static gboolean
is_type_name (const UiNode *node)
{
  static GRegex *pattern;

  if (node->kind == UI_KIND_LABEL)
    return g_str_equal (node->name, "GtkLabel");

  if (g_once_init_enter (&pattern))
    g_once_init_leave (
        &pattern,
        g_regex_new ("^((Gtk|Adw|Hdy)[A-Z]\\w+|([A-Z][a-z]+)+(Box|Button|Cell|Editor|Entry|Item|"
                     "List|Row|View|Widget))$",
                     0, 0, NULL));

  return node->kind != UI_KIND_WINDOW && g_regex_match (pattern, node->name, 0, NULL);
}

static gboolean
has_label (const UiNode *node, const char *text)
{
  for (guint i = 0; i < node->children->len; i++)
    {
      const UiNode *child = node->children->pdata[i];

      if ((child->kind == UI_KIND_LABEL && g_str_equal (child->name, text)) ||
          has_label (child, text))
        return TRUE;
    }

  return FALSE;
}

/* It also names a button twice over, the first time with its mnemonic: "7 7", "_Save Save". */
static void
halve (UiNode *node)
{
  g_autoptr (GString) plain = g_string_new (node->name);
  gsize half;

  if (plain->len % 2 == 0)
    g_string_replace (plain, "_", "", 1);

  half = plain->len / 2;
  if (plain->len % 2 == 1 && plain->str[half] == ' ' &&
      strncmp (plain->str, plain->str + half + 1, half) == 0)
    set_name (node, plain->str + half + 1);
}

static void
tidy_name (UiNode *node)
{
  if (node->kind == UI_KIND_LABEL && node->value != NULL)
    set_name (node, node->value);
  if (node->kind == UI_KIND_LABEL)
    g_clear_pointer (&node->value, g_free);

  g_strstrip (node->name);
  if (!node->is_gtk4 || has_label (node, node->name))
    return;

  if (is_type_name (node))
    *node->name = '\0';
  if (node->kind != UI_KIND_LABEL)
    halve (node);
}

static gboolean
holds_only_a_page (const UiNode *node)
{
  return node->n_children > UI_PAGE_CHILDREN && node->kind == UI_KIND_FILLER;
}

/* Whether only its children count. */
static gboolean
is_transparent (const UiNode *node)
{
  switch (node->kind)
    {
    case UI_KIND_FILLER:
      return !holds_only_a_page (node);
    case UI_KIND_IMAGE:
    case UI_KIND_LABEL:
      return is_empty (node->name);
    case UI_KIND_GROUP:
    case UI_KIND_LIST:
      return is_empty (node->name) && node->children->len == 0 &&
             !g_str_equal (node->role, "combo");
    case UI_KIND_TEXT:
      return is_empty (node->name) && is_empty (node->value) &&
             ui_node_has (node, UI_STATE_READ_ONLY);
    default:
      return FALSE;
    }
}

static void
move_children (UiNode *from, UiNode *to, guint position)
{
  for (guint i = from->children->len; i > 0; i--)
    {
      UiNode *child = g_ptr_array_steal_index (from->children, i - 1);

      child->parent = to;
      g_ptr_array_insert (to->children, (int) position, child);
    }
}

static gboolean
is_text (const UiNode *node)
{
  return (node->kind == UI_KIND_LABEL || node->kind == UI_KIND_IMAGE) && node->children->len == 0;
}

/* The labels within a button or an item are its name. */
static void
absorb_labels (UiNode *node)
{
  g_autoptr (GString) name = g_string_new (node->name);

  for (guint i = 0; i < node->children->len;)
    {
      UiNode *child = node->children->pdata[i];

      if (!is_text (child))
        {
          i++;
          continue;
        }

      if (strstr (name->str, child->name) == NULL &&
          (child->kind == UI_KIND_LABEL || name->len == 0))
        g_string_append_printf (name, "%s%s", name->len > 0 ? ", " : "", child->name);
      g_ptr_array_remove_index (node->children, i);
    }

  set_name (node, name->str);
}

/* Such as a window's title, and the caption within a field. */
static void
drop_own_name (UiNode *node)
{
  for (guint i = node->children->len; i > 0; i--)
    {
      UiNode *child = node->children->pdata[i - 1];

      if (is_text (child) && g_strcmp0 (child->name, node->name) == 0)
        g_ptr_array_remove_index (node->children, i - 1);
    }
}

static gboolean
takes_input (const UiNode *node)
{
  return node->kind >= UI_KIND_BUTTON || g_str_equal (node->role, "combo");
}

/* A label that stands before a field with no name is the name of that, and need not be said twice.
 */
static void
join_labels (UiNode *node)
{
  for (guint i = node->children->len; i > 1; i--)
    {
      UiNode *label = node->children->pdata[i - 2];
      UiNode *field = node->children->pdata[i - 1];

      if (label->kind != UI_KIND_LABEL || !is_text (label))
        continue;

      if (is_empty (field->name) && takes_input (field) &&
          !ui_node_has (field, UI_STATE_MULTI_LINE) && !g_str_equal (field->role, "button"))
        set_name (field, label->name);
      if (g_str_equal (field->name, label->name))
        g_ptr_array_remove_index (node->children, i - 2);
    }
}

/* A menu button is one button within another. Only the inner one works. */
static gboolean
is_wrapper (const UiNode *node)
{
  const UiNode *first = node->children->len > 0 ? node->children->pdata[0] : NULL;

  return first != NULL && first->kind == UI_KIND_BUTTON && g_str_equal (node->role, "button");
}

/* Qt gives a tooltip with its markup. */
static void
name_by_description (UiNode *node)
{
  g_autoptr (GRegex) tag = NULL;
  g_autofree char *plain = NULL;

  if (node->description != NULL && *node->description == '<')
    {
      tag = g_regex_new ("</?[a-z][^>]*>", 0, 0, NULL);
      plain = g_regex_replace_literal (tag, node->description, -1, 0, "", 0, NULL);
    }

  set_name (node, plain ?: node->description);
}

static void
tidy (UiNode *node)
{
  for (guint i = node->children->len; i > 0; i--)
    {
      UiNode *child = node->children->pdata[i - 1];

      tidy_name (child);
      tidy (child);

      if (is_wrapper (child) && is_empty (((UiNode *) child->children->pdata[0])->name))
        set_name (child->children->pdata[0], child->name);
      if (is_wrapper (child) || is_transparent (child))
        {
          move_children (child, node, i);
          g_ptr_array_remove_index (node->children, i - 1);
        }
    }

  /* The children of a tab are its page. */
  if ((node->kind == UI_KIND_BUTTON || node->kind == UI_KIND_ITEM) &&
      (!g_str_equal (node->role, "tab") || is_empty (node->name)))
    absorb_labels (node);
  else if (node->kind != UI_KIND_FILLER)
    join_labels (node);

  /* All that a password's field holds is the button that reveals it. */
  if (node->kind == UI_KIND_PASSWORD)
    g_ptr_array_set_size (node->children, 0);
  else if (node->kind != UI_KIND_FILLER)
    drop_own_name (node);

  if (is_empty (node->name) && node->kind != UI_KIND_FILLER)
    name_by_description (node);
}

void
ui_tidy (UiNode *root)
{
  tidy (root);
}
