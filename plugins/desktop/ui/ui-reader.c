/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-reader.h"

#define MAX_NODES 5000
#define MAX_DEPTH 80
#define SHORT_TEXT 300
#define GRANULARITY_LINE 3
#define COORDS_WINDOW 1
#define ROLE_DIALOG 16
#define ROLE_FRAME 23
#define ROLE_GROUP 39
#define ROLE_VIEWPORT 68
/* Fewer of one sign may well be what was typed. */
#define MIN_UNUSUAL_MASK 4

/* One reading of a tree. */
typedef struct
{
  UiRefs *refs;
  UiPage page;
  guint max_depth;
  GPtrArray *visits;
  gboolean is_protected;
  gboolean is_gtk4; /* which does not say what is showing */
} Reader;

typedef struct _Visit Visit;

struct _Visit
{
  Reader *reader;
  UiNode *node;
  guint depth;
  guint n_missing; /* of the replies that have to come before it is known what more to ask */
  Visit *parent;
  gboolean is_hidden;
  gboolean scrolls; /* what it holds counts also where it is out of view */
};

static void visit (UiBus *bus, Visit *parent, UiNode *node);

static void
ask (UiBus *bus,
     Visit *self,
     const char *interface,
     const char *method,
     GVariant *parameters,
     const char *reply_type,
     UiReplyFunc func)
{
  DesktopPeer peer = { self->node->bus_name, self->node->path, interface,
                       G_DBUS_CALL_FLAGS_NO_AUTO_START };

  ui_bus_call (bus, &peer, method, parameters, reply_type, func, self);
}

static void
ask_property (UiBus *bus, Visit *self, const char *interface, const char *name, UiReplyFunc func)
{
  ask (bus, self, BUS_PROPERTIES, "Get", g_variant_new ("(ss)", interface, name), "(v)", func);
}

/* Where the page of this list or text starts, or -1 if none was asked for. */
static int
get_offset (Visit *self)
{
  const UiPage *page = &self->reader->page;

  if (g_strcmp0 (page->inner_path, self->node->path) == 0)
    return page->inner_offset;
  return g_strcmp0 (page->path, self->node->path) == 0 ? page->offset : -1;
}

static void
find_range (Visit *self, int *start, int *end)
{
  int length = self->node->n_characters;

  *start = CLAMP (get_offset (self), 0, length);
  *end = *start + MIN (length - *start, get_offset (self) >= 0 ? UI_PAGE_CHARACTERS : SHORT_TEXT);
}

/* Values */

static void
on_text (UiBus *bus, GVariant *reply, gpointer data)
{
  g_variant_get (reply, "(s)", &((Visit *) data)->node->value);
}

static void
on_text_length (UiBus *bus, GVariant *reply, gpointer data)
{
  Visit *self = data;
  g_autoptr (GVariant) length = NULL;
  int start, end;

  g_variant_get (reply, "(v)", &length);
  if (!g_variant_is_of_type (length, G_VARIANT_TYPE_INT32))
    return;

  self->node->n_characters = MAX (g_variant_get_int32 (length), 0);
  find_range (self, &start, &end);
  if (end > start)
    ask (bus, self, ATSPI_PREFIX "Text", "GetText", g_variant_new ("(ii)", start, end), "(s)",
         on_text);
}

static gboolean
is_masked (const char *shown)
{
  gunichar mask = g_utf8_get_char (shown);

  if (mask == 0 || g_unichar_isalnum (mask) ||
      (g_utf8_strchr ("●•∗✱*·", -1, mask) == NULL && g_utf8_strlen (shown, -1) < MIN_UNUSUAL_MASK))
    return FALSE;

  while (g_utf8_get_char (shown) == mask)
    shown = g_utf8_next_char (shown);
  return *shown == '\0';
}

/* GTK 4 gives the true text of a field that shows dots, and often not the role of a password. Only
 * its lines are what is on the screen, so only its line is read. */
static void
on_line (UiBus *bus, GVariant *reply, gpointer data)
{
  Visit *self = data;
  const char *line;
  int start, end;

  g_variant_get (reply, "(&sii)", &line, NULL, NULL);
  if (is_masked (line))
    {
      ui_refs_note_password (self->reader->refs, self->node);
      self->node->kind = UI_KIND_PASSWORD;
      self->node->role = "password";
    }
  else if (*line != '\0')
    {
      self->node->n_characters = (int) g_utf8_strlen (line, -1);
      find_range (self, &start, &end);
      self->node->value = g_utf8_substring (line, start, end);
    }
}

static void
on_number (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autoptr (GVariant) number = NULL;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_variant_get (reply, "(v)", &number);
  if (g_variant_is_of_type (number, G_VARIANT_TYPE_DOUBLE))
    ((Visit *) data)->node->value =
        g_strdup (g_ascii_formatd (digits, sizeof digits, "%.15g", g_variant_get_double (number)));
}

static void
read_value (UiBus *bus, Visit *self)
{
  UiNode *node = self->node;

  if (node->kind == UI_KIND_PASSWORD ||
      (node->kind == UI_KIND_TEXT && ui_refs_is_password (self->reader->refs, node)))
    {
      ui_refs_note_password (self->reader->refs, node);
      node->kind = UI_KIND_PASSWORD;
      node->role = "password";
    }
  else if (node->kind == UI_KIND_VALUE)
    ask_property (bus, self, ATSPI_PREFIX "Value", "CurrentValue", on_number);
  else if (node->kind == UI_KIND_TEXT && self->reader->is_gtk4 &&
           !ui_node_has (node, UI_STATE_MULTI_LINE))
    ask (bus, self, ATSPI_PREFIX "Text", "GetStringAtOffset",
         g_variant_new ("(iu)", 0, GRANULARITY_LINE), "(sii)", on_line);
  else if (node->kind == UI_KIND_TEXT || (node->kind == UI_KIND_LABEL && *node->name == '\0'))
    ask_property (bus, self, ATSPI_PREFIX "Text", "CharacterCount", on_text_length);
}

/* Children */

static void
add_child (UiBus *bus, Visit *self, const char *name, const char *path)
{
  /* A child in another process was not allowed by allowing this one. */
  if (self->reader->visits->len < MAX_NODES && g_str_equal (name, self->node->bus_name))
    visit (bus, self, ui_node_new (self->node, name, path));
}

static void
on_children (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autoptr (GVariantIter) children = NULL;
  const char *name, *path;

  g_variant_get (reply, "(a(so))", &children);
  while (g_variant_iter_next (children, "(&s&o)", &name, &path))
    add_child (bus, data, name, path);
}

static void
on_child (UiBus *bus, GVariant *reply, gpointer data)
{
  const char *name, *path;

  g_variant_get (reply, "((&s&o))", &name, &path);
  add_child (bus, data, name, path);
}

/* A table may claim millions, so a page of a long list is asked for one by one. */
static void
read_children (UiBus *bus, Visit *self)
{
  UiNode *node = self->node;

  if (node->n_children <= 0 || self->depth == self->reader->max_depth)
    return;

  if (node->n_children <= UI_PAGE_CHILDREN)
    {
      ask (bus, self, ATSPI_PREFIX "Accessible", "GetChildren", NULL, "(a(so))", on_children);
      return;
    }

  node->first_child = CLAMP (get_offset (self), 0, node->n_children);
  for (int i = 0; i < MIN (node->n_children - node->first_child, UI_PAGE_CHILDREN); i++)
    ask (bus, self, ATSPI_PREFIX "Accessible", "GetChildAtIndex",
         g_variant_new ("(i)", node->first_child + i), "((so))", on_child);
}

/* The node itself */

/* The items of a list count also where they are scrolled out of view. */
static gboolean
is_hidden (Visit *self)
{
  const UiNode *node = self->node;

  if (self->depth == 0)
    return FALSE;
  if (!ui_node_has (node, UI_STATE_VISIBLE))
    return TRUE;

  return !self->reader->is_gtk4 && !ui_node_has (node, UI_STATE_SHOWING) &&
         !self->parent->scrolls &&
         !(node->kind == UI_KIND_ITEM && ui_node_has (node->parent, UI_STATE_SHOWING));
}

static void
count_reply (UiBus *bus, Visit *self)
{
  UiNode *node = self->node;

  if (--self->n_missing > 0)
    return;

  self->is_hidden |= node->kind == UI_KIND_NOISE || is_hidden (self);
  if (self->is_hidden)
    return;

  self->scrolls |= !ui_node_has (node, UI_STATE_SHOWING) && !g_str_equal (node->role, "tab");

  /* GTK 3 leaves this state out of a tab that works. */
  if (g_str_equal (node->role, "tab"))
    node->states |= G_GUINT64_CONSTANT (1) << UI_STATE_SENSITIVE;

  self->reader->is_protected |= strstr (node->description, MCP_PROTECTED_MARK) != NULL;
  read_value (bus, self);
  if (node->kind != UI_KIND_PASSWORD && node->kind != UI_KIND_VALUE)
    read_children (bus, self);
}

static char *
dup_string_property (GVariant *reply)
{
  g_autoptr (GVariant) value = NULL;

  g_variant_get (reply, "(v)", &value);
  return g_strdup (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
                       ? g_variant_get_string (value, NULL)
                       : "");
}

static void
on_name (UiBus *bus, GVariant *reply, gpointer data)
{
  ((Visit *) data)->node->name = dup_string_property (reply);
  count_reply (bus, data);
}

static void
on_description (UiBus *bus, GVariant *reply, gpointer data)
{
  ((Visit *) data)->node->description = dup_string_property (reply);
  count_reply (bus, data);
}

static void
on_child_count (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autoptr (GVariant) count = NULL;

  g_variant_get (reply, "(v)", &count);
  if (g_variant_is_of_type (count, G_VARIANT_TYPE_INT32))
    ((Visit *) data)->node->n_children = g_variant_get_int32 (count);
  count_reply (bus, data);
}

static void
on_properties (UiBus *bus, GVariant *reply, gpointer data)
{
  UiNode *node = ((Visit *) data)->node;
  g_autoptr (GVariant) properties = g_variant_get_child_value (reply, 0);

  if (g_variant_lookup (properties, "Name", "s", &node->name) &&
      g_variant_lookup (properties, "Description", "s", &node->description) &&
      g_variant_lookup (properties, "ChildCount", "i", &node->n_children))
    count_reply (bus, data);
}

static void
on_role (UiBus *bus, GVariant *reply, gpointer data)
{
  Visit *self = data;
  guint role;

  g_variant_get (reply, "(u)", &role);
  ui_node_set_role (self->node, role);
  self->scrolls = role == ROLE_VIEWPORT;

  /* GTK 4's file chooser has no role, and Qt gives a frame around controls that of a window. */
  if (self->depth == 1 && self->node->kind == UI_KIND_FILLER)
    ui_node_set_role (self->node, ROLE_DIALOG);
  else if (self->depth > 1 && role == ROLE_FRAME)
    ui_node_set_role (self->node, ROLE_GROUP);
  count_reply (bus, self);
}

static void
on_states (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autoptr (GVariant) array = g_variant_get_child_value (reply, 0);
  gsize n_words;
  const guint32 *words = g_variant_get_fixed_array (array, &n_words, sizeof *words);

  if (n_words == 2)
    ((Visit *) data)->node->states = words[0] | (guint64) words[1] << 32;
  count_reply (bus, data);
}

/* GTK 4 calls visible what is folded away or on another page, but gives it no room. */
static void
on_extents (UiBus *bus, GVariant *reply, gpointer data)
{
  int width, height;

  g_variant_get (reply, "((iiii))", NULL, NULL, &width, &height);
  ((Visit *) data)->is_hidden |= width <= 0 || height <= 0;
}

static void
visit (UiBus *bus, Visit *parent, UiNode *node)
{
  Reader *reader = parent->reader;
  guint depth = parent->depth + 1;
  Visit *self =
      g_memdup2 (&(Visit){ reader, node, depth, reader->is_gtk4 ? 3 : 5, parent }, sizeof (Visit));

  node->is_gtk4 = reader->is_gtk4;
  g_ptr_array_add (reader->visits, self);
  /* Not everything has a size, so this reply is not waited for. It comes before the others. */
  if (reader->is_gtk4 && depth > 1)
    ask (bus, self, ATSPI_PREFIX "Component", "GetExtents", g_variant_new ("(u)", COORDS_WINDOW),
         "((iiii))", on_extents);

  /* GetAll crashes Qt 5. */
  if (reader->is_gtk4)
    ask (bus, self, BUS_PROPERTIES, "GetAll", g_variant_new ("(s)", ATSPI_PREFIX "Accessible"),
         "(a{sv})", on_properties);
  else
    {
      ask_property (bus, self, ATSPI_PREFIX "Accessible", "Name", on_name);
      ask_property (bus, self, ATSPI_PREFIX "Accessible", "Description", on_description);
      ask_property (bus, self, ATSPI_PREFIX "Accessible", "ChildCount", on_child_count);
    }

  ask (bus, self, ATSPI_PREFIX "Accessible", "GetRole", NULL, "(u)", on_role);
  ask (bus, self, ATSPI_PREFIX "Accessible", "GetState", NULL, "(au)", on_states);
}

static void
on_toolkit_version (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autofree char *version = dup_string_property (reply);

  ((Visit *) data)->reader->is_gtk4 = g_ascii_strtoull (version, NULL, 10) >= 4;
}

static void
on_toolkit (UiBus *bus, GVariant *reply, gpointer data)
{
  g_autofree char *toolkit = dup_string_property (reply);

  if (g_ascii_strcasecmp (toolkit, "GTK") == 0)
    ask_property (bus, data, ATSPI_PREFIX "Application", "Version", on_toolkit_version);
}

static UiNode *
read_tree (UiBus *bus, Reader *reader, const char *bus_name, GError **error)
{
  g_autoptr (GPtrArray) visits = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (UiNode) root = ui_node_new (NULL, bus_name, ATSPI_ROOT);
  Visit first = { reader, root };

  reader->visits = visits;
  ask_property (bus, &first, ATSPI_PREFIX "Application", "ToolkitName", on_toolkit);
  if (!ui_bus_wait (bus, error))
    return NULL;

  ask (bus, &first, ATSPI_PREFIX "Accessible", "GetChildren", NULL, "(a(so))", on_children);
  if (!ui_bus_wait (bus, error))
    return NULL;

  if (reader->is_protected)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED,
                           "The application shows something that only the user may answer");
      return NULL;
    }

  /* Neither kind has had its children read. */
  for (guint i = 0; i < visits->len; i++)
    {
      Visit *each = visits->pdata[i];

      if (each->is_hidden || each->n_missing > 0)
        g_ptr_array_remove (each->node->parent->children, each->node);
    }

  root->n_children = visits->len < MAX_NODES ? 0 : MAX_NODES;
  return g_steal_pointer (&root);
}

UiNode *
ui_read_tree (UiBus *bus, UiRefs *refs, const char *bus_name, const UiPage *page, GError **error)
{
  return read_tree (bus, &(Reader){ refs, page != NULL ? *page : (UiPage){ NULL }, MAX_DEPTH },
                    bus_name, error);
}

UiNode *
ui_read_windows (UiBus *bus, UiRefs *refs, const char *bus_name, GError **error)
{
  return read_tree (bus, &(Reader){ refs, .max_depth = 1 }, bus_name, error);
}
