/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The small JSON files in a host's own folder. Each is an object with a "version". These block. */

/* An empty object if there is no such file. One of another version is an error. */
JsonObject *mcp_state_file_read (const char *path, gint64 version, GError **error);
gboolean mcp_state_file_write (const char *path,
                               gint64 version,
                               JsonObject *object,
                               GError **error);

G_END_DECLS
