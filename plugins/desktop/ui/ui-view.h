/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-application.h"
#include "ui-reader.h"

G_BEGIN_DECLS

/* A tidy tree. */
UiNode *ui_view_read (Desktop *desktop,
                      UiBus *bus,
                      const char *bus_name,
                      const UiPage *page,
                      GError **error);

/* Answers the request with how the application has changed from @before, once it has settled. The
 * bus has to have been listening to it since before it was acted on. */
void ui_view_return_changes (Desktop *desktop, UiBus *bus, UiNode *before, const UiPage *page);

G_END_DECLS
