/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-completion.h"

G_BEGIN_DECLS

/* The task of the _async function @tag. It tells an McpCompletion, and a late cancellation does not
 * hide a result that did arrive. */
#define mcp_call_task_new(source, cancellable, callback, user_data, tag) \
  mcp_call_task_new_full (source, cancellable, callback, user_data, tag, #tag)

GTask *mcp_call_task_new_full (gpointer source,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data,
                               gpointer tag,
                               const char *name);

G_END_DECLS
