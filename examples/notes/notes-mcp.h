/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "notes-window.h"

G_BEGIN_DECLS

/* Offers the notes and some actions of @application to MCP clients. */
void notes_mcp_export (GApplication *application, NotesStore *store);

G_END_DECLS
