/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A few threads of one plugin, for calls that can wait for ever on a dead mount. In GTask's shared
 * pool those would starve every other plugin. */
typedef struct _Workers Workers;

Workers *workers_new (void);
/* Does not wait. Tasks that are queued still run. */
void workers_free (Workers *self);

/* As g_task_run_in_thread(). The task and its data may be freed on the worker. */
void workers_run (Workers *self, GTask *task, GTaskThreadFunc func);

G_END_DECLS
