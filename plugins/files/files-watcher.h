/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-settings.h"

G_BEGIN_DECLS

/* Tells subscribers of changes inside the roots, until the plugin is unloaded. */
void files_watch (const FilesSettings *settings);

G_END_DECLS
