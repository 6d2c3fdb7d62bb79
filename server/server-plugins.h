/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-options.h"

G_BEGIN_DECLS

/* A loader that finds the shipped modules, installed or in the build tree. */
McpPluginLoader *plugins_create_loader (Options *options);
/* Loads what the flags name, else what the default directories hold, else diagnostics. */
void plugins_load (McpPluginLoader *loader, Options *options);
/* Runs the main context until no plugin is loading. */
void plugins_wait (McpPluginLoader *loader);
/* For a server that anyone may call: FALSE if there is any plugin but diagnostics. Otherwise
 * changes to the files are no longer followed, so that it stays that way. */
gboolean plugins_restrict_to_diagnostics (McpPluginLoader *loader);
/* Runs the main context until they have stopped, for a few seconds at most. */
void plugins_unload (McpPluginLoader *loader);

G_END_DECLS
