/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What systemd, or any manager that speaks its protocols, tells a service and expects of it. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Takes the manager's variables out of the environment, where children would find them. Comes
 * before any thread is started. */
void service_init (void);

/* The listening socket that was passed for HTTP, or the Unix one; NULL if there is none. */
GSocket *service_get_socket (gboolean is_unix);
/* FALSE if something else was passed. */
gboolean service_check_sockets (GError **error);

/* Also starts to feed the watchdog, from the main loop, so that a stuck loop gets a restart. */
void service_notify_ready (void);
void service_notify_stopping (void);

G_END_DECLS
