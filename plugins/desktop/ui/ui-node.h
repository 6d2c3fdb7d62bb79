/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What a role means for the outline. */
typedef enum
{
  UI_KIND_FILLER, /* only its children count */
  UI_KIND_NOISE,  /* not even those */
  UI_KIND_IMAGE,
  UI_KIND_LABEL,
  UI_KIND_GROUP,
  UI_KIND_WINDOW,
  UI_KIND_LIST,
  UI_KIND_ITEM,
  UI_KIND_BUTTON,
  UI_KIND_TEXT,
  UI_KIND_PASSWORD,
  UI_KIND_VALUE,
} UiKind;

/* The numbers are AT-SPI's. */
typedef enum
{
  UI_STATE_ACTIVE = 1,
  UI_STATE_CHECKED = 4,
  UI_STATE_EDITABLE = 7,
  UI_STATE_EXPANDABLE = 9,
  UI_STATE_EXPANDED = 10,
  UI_STATE_FOCUSED = 12,
  UI_STATE_MODAL = 16,
  UI_STATE_MULTI_LINE = 17,
  UI_STATE_PRESSED = 20,
  UI_STATE_SELECTED = 23,
  UI_STATE_SENSITIVE = 24,
  UI_STATE_SHOWING = 25,
  UI_STATE_VISIBLE = 30,
  UI_STATE_INDETERMINATE = 32,
  UI_STATE_READ_ONLY = 43,
} UiState;

/* One object of an application's accessibility tree. A plain record, which owns its children. */
typedef struct _UiNode UiNode;

struct _UiNode
{
  UiNode *parent;
  GPtrArray *children;
  char *bus_name;
  char *path;

  UiKind kind;
  const char *role; /* a word for the outline */
  guint64 states;
  char *name;
  char *description;
  char *value; /* the start of its text, or its number */
  int n_characters;
  int n_children; /* that it has, of which some may not have been read */
  int first_child;
  gboolean is_gtk4;

  /* Who selects it, which stays when fillers are taken out of the tree. */
  char *container;
  int position;
};

UiNode *ui_node_new (UiNode *parent, const char *bus_name, const char *path);
void ui_node_free (UiNode *self);
/* @role is AT-SPI's number. */
void ui_node_set_role (UiNode *self, guint role);

static inline gboolean
ui_node_has (const UiNode *self, UiState state)
{
  return (self->states & (G_GUINT64_CONSTANT (1) << state)) != 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UiNode, ui_node_free)

G_END_DECLS
