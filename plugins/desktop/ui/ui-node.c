/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-node.h"

/* By AT-SPI's number. Any other role is a filler. */
static const struct
{
  UiKind kind;
  const char *word;
} roles[] = {
  [2] = { UI_KIND_WINDOW, "alert" },
  [4] = { UI_KIND_NOISE, "arrow" },
  [6] = { UI_KIND_ITEM, "item" },         /* canvas */
  [7] = { UI_KIND_BUTTON, "checkbox" },   /* check box */
  [8] = { UI_KIND_BUTTON, "check item" }, /* check menu item */
  [9] = { UI_KIND_WINDOW, "dialog" },     /* color chooser */
  [10] = { UI_KIND_BUTTON, "column" },    /* column header */
  [11] = { UI_KIND_LIST, "combo" },       /* combo box */
  [15] = { UI_KIND_VALUE, "slider" },     /* dial */
  [16] = { UI_KIND_WINDOW, "dialog" },
  [19] = { UI_KIND_WINDOW, "dialog" }, /* file chooser */
  [22] = { UI_KIND_WINDOW, "dialog" }, /* font chooser */
  [23] = { UI_KIND_WINDOW, "window" }, /* frame */
  [26] = { UI_KIND_ITEM, "item" },     /* icon */
  [27] = { UI_KIND_IMAGE, "image" },
  [29] = { UI_KIND_LABEL, "label" },
  [31] = { UI_KIND_LIST, "list" },
  [32] = { UI_KIND_ITEM, "item" }, /* list item */
  [33] = { UI_KIND_LIST, "menu" },
  [34] = { UI_KIND_LIST, "menu bar" },
  [35] = { UI_KIND_BUTTON, "menu item" },
  [37] = { UI_KIND_ITEM, "tab" },          /* page tab */
  [38] = { UI_KIND_LIST, "tabs" },         /* page tab list */
  [39] = { UI_KIND_FILLER, "group" },      /* panel */
  [40] = { UI_KIND_PASSWORD, "password" }, /* password text */
  [41] = { UI_KIND_LIST, "menu" },         /* popup menu */
  [42] = { UI_KIND_VALUE, "progress" },    /* progress bar */
  [43] = { UI_KIND_BUTTON, "button" },     /* push button */
  [44] = { UI_KIND_BUTTON, "radio" },      /* radio button */
  [45] = { UI_KIND_BUTTON, "radio item" }, /* radio menu item */
  [48] = { UI_KIND_NOISE, "scroll-bar" },
  [50] = { UI_KIND_NOISE, "separator" },
  [51] = { UI_KIND_VALUE, "slider" },
  [52] = { UI_KIND_VALUE, "spin" },   /* spin button */
  [54] = { UI_KIND_GROUP, "status" }, /* status bar */
  [55] = { UI_KIND_LIST, "table" },
  [56] = { UI_KIND_ITEM, "cell" },     /* table cell */
  [57] = { UI_KIND_BUTTON, "column" }, /* table column header */
  [59] = { UI_KIND_NOISE, "tearoff-menu-item" },
  [60] = { UI_KIND_TEXT, "terminal" },
  [61] = { UI_KIND_TEXT, "text" },
  [62] = { UI_KIND_BUTTON, "toggle" }, /* toggle button */
  [64] = { UI_KIND_GROUP, "tooltip" }, /* tool tip */
  [65] = { UI_KIND_LIST, "tree" },
  [66] = { UI_KIND_LIST, "table" }, /* tree table */
  [69] = { UI_KIND_WINDOW, "window" },
  [73] = { UI_KIND_LABEL, "label" }, /* paragraph */
  [77] = { UI_KIND_TEXT, "text" },   /* editbar */
  [79] = { UI_KIND_TEXT, "text" },   /* entry */
  [81] = { UI_KIND_LABEL, "label" }, /* caption */
  [83] = { UI_KIND_LABEL, "heading" },
  [88] = { UI_KIND_BUTTON, "link" },
  [90] = { UI_KIND_ITEM, "row" },       /* table row */
  [91] = { UI_KIND_ITEM, "item" },      /* tree item */
  [95] = { UI_KIND_GROUP, "document" }, /* document web */
  [98] = { UI_KIND_LIST, "list" },      /* list box */
  [101] = { UI_KIND_GROUP, "notification" },
  [102] = { UI_KIND_GROUP, "notification" }, /* info bar */
  [103] = { UI_KIND_VALUE, "level" },        /* level bar */
  [116] = { UI_KIND_LABEL, "label" },        /* static */
  [129] = { UI_KIND_BUTTON, "button" },      /* push button menu */
};

UiNode *
ui_node_new (UiNode *parent, const char *bus_name, const char *path)
{
  UiNode *self = g_new0 (UiNode, 1);

  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) ui_node_free);
  self->bus_name = g_strdup (bus_name);
  self->path = g_strdup (path);
  self->role = "group";

  if (parent != NULL)
    {
      self->parent = parent;
      self->container = g_strdup (parent->path);
      self->position = parent->first_child + (int) parent->children->len;
      g_ptr_array_add (parent->children, self);
    }

  return self;
}

void
ui_node_free (UiNode *self)
{
  g_ptr_array_unref (self->children);
  g_free (self->bus_name);
  g_free (self->path);
  g_free (self->name);
  g_free (self->description);
  g_free (self->value);
  g_free (self->container);
  g_free (self);
}

void
ui_node_set_role (UiNode *self, guint role)
{
  if (role >= G_N_ELEMENTS (roles) || roles[role].word == NULL)
    return;

  self->kind = roles[role].kind;
  self->role = roles[role].word;
}
