/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-settings.h"

G_BEGIN_DECLS

/* Offers each root, and all that is below it, as file: resources. */
gboolean files_add_resources (FilesSettings *settings, GError **error);

G_END_DECLS
