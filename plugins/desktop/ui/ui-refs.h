/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-node.h"

G_BEGIN_DECLS

/* The references that outlines have given out, for all threads. A number stands for one control for
 * as long as that says the same, because lists show other items in the same widgets. */
typedef struct _UiRefs UiRefs;

UiRefs *ui_refs_new (void);
void ui_refs_free (UiRefs *self);

guint ui_refs_add (UiRefs *self, const UiNode *node);
/* Where the control of a reference such as "e12" was. If that is on a later page of a list, @list
 * and @offset say which; else @list is NULL. Fails if the reference was not given out. */
gboolean ui_refs_look_up (UiRefs *self,
                          const char *ref,
                          char **bus_name,
                          char **path,
                          char **list,
                          int *offset,
                          GError **error);
/* The control in @tree. Fails if it has gone, or is another by now. */
UiNode *ui_refs_find (UiRefs *self, const char *ref, UiNode *tree, GError **error);

/* A field that has hidden its text once goes on counting as a password. */
void ui_refs_note_password (UiRefs *self, const UiNode *node);
gboolean ui_refs_is_password (UiRefs *self, const UiNode *node);

G_END_DECLS
