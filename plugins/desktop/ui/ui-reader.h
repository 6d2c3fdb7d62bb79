/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-bus.h"
#include "ui-refs.h"

G_BEGIN_DECLS

#define UI_PAGE_CHARACTERS 8000
#define UI_PAGE_CHILDREN 100

/* The list or text of which a later page is wanted, and perhaps one within that page. */
typedef struct
{
  const char *path;
  int offset;
  const char *inner_path;
  int inner_offset;
} UiPage;

/* The tree of an application, without what is hidden. @page may be NULL. It fails with
 * MCP_ERROR_DENIED if that shows something with MCP_PROTECTED_MARK. */
UiNode *ui_read_tree (UiBus *bus,
                      UiRefs *refs,
                      const char *bus_name,
                      const UiPage *page,
                      GError **error);
/* Only its windows. */
UiNode *ui_read_windows (UiBus *bus, UiRefs *refs, const char *bus_name, GError **error);

G_END_DECLS
