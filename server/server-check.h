/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-options.h"

G_BEGIN_DECLS

/* --check: loads the plugins, prints what they offer and what is wrong, and gives the exit status.
 */
int check_run (McpPluginLoader *loader, Options *options);

G_END_DECLS
