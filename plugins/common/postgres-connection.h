/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A connection to PostgreSQL on which every wait has a deadline. These functions block, so they are
 * for worker threads. No error holds any part of a password.
 *
 * Deadlines are in monotonic time. After a wait has failed, the connection is only good for
 * postgres_cancel() and PQfinish(). */

#pragma once

#include <libpq-fe.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGresult, PQclear)

/* Only looks at the text, so it may be called from the main loop. */
gboolean postgres_check_url (const char *url, GError **error);

/* Takes at most 5 s for each host, unless the URL has a connect_timeout. Text is UTF-8. */
PGconn *postgres_connect (const char *url, GError **error);

/* Sends what is queued, and waits for the next result. That may be one that reports an error of the
 * statement. NULL with no @error is the end of a statement's results. */
PGresult *postgres_next_result (PGconn *connection,
                                gint64 deadline,
                                GCancellable *cancellable,
                                GError **error);

/* Runs statements that have no parameters, and gives the result of the last. */
PGresult *postgres_execute (PGconn *connection,
                            const char *sql,
                            gint64 deadline,
                            GCancellable *cancellable,
                            GError **error);

/* FALSE if @result reports an error. */
gboolean postgres_check_result (const PGresult *result, GError **error);

/* Asks the server to stop the statement that runs. */
void postgres_cancel (PGconn *connection);

G_END_DECLS
