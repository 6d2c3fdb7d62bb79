/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-node.h"

G_BEGIN_DECLS

/* Reduces a tree to what a person would see in it: controls with the names that they go by, and no
 * fillers or repeated labels. */
void ui_tidy (UiNode *root);

G_END_DECLS
