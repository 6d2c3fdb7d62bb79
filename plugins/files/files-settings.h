/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-deny.h"
#include "workers.h"

G_BEGIN_DECLS

/* The settings of one manifest. They belong to its plugin, and do not change once it has loaded,
 * so any thread may read them. */
typedef struct
{
  McpPlugin *plugin;
  Workers *workers; /* for what blocks outside a call */
  GStrv roots;      /* absolute, as configured */
  GStrv real_roots; /* the same without symbolic links */
  FilesDeny *deny;
  char *ripgrep; /* the program, or NULL */
  gsize max_bytes;
  gsize max_file_bytes;
} FilesSettings;

G_END_DECLS
