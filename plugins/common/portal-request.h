/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Calls a method of a portal that returns a Request, and waits for the Response to that. Cancelling
 * closes the Request, and with it any dialog. */
void portal_request_async (GDBusConnection *bus,
                           const char *name,
                           const char *path,
                           const char *interface,
                           const char *method,
                           GVariant *parameters,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
/* The results, as a{sv}. A refusal by the user is MCP_ERROR_DENIED. */
GVariant *portal_request_finish (GAsyncResult *result, GError **error);

G_END_DECLS
