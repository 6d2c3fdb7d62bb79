/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-bus.h"
#include "ui-node.h"

G_BEGIN_DECLS

/* Does to @node what the request's arguments "action", "text" and "value" say. */
gboolean ui_act (UiBus *bus, const UiNode *node, GError **error);
/* The names of the actions that it has of its own. */
GPtrArray *ui_list_own_actions (UiBus *bus, const UiNode *node, GError **error);

G_END_DECLS
