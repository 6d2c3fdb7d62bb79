/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "postgres-connection.h"

#include <glib/gi18n-lib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PQconninfoOption, PQconninfoFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGcancel, PQfreeCancel)

/* An "@" or "/" in a password that is not escaped ends the password early. libpq then takes the
 * rest for a host, port or database, and quotes it in its errors. */
static gboolean
has_stray_password (const PQconninfoOption *options)
{
  static const char *const places[] = { "host", "port", "dbname", NULL };

  for (; options->keyword != NULL; options++)
    if (options->val != NULL && g_strv_contains (places, options->keyword) &&
        strchr (options->val, '@') != NULL)
      return TRUE;

  return FALSE;
}

gboolean
postgres_check_url (const char *url, GError **error)
{
  /* libpq's own message would quote the URL. */
  g_autoptr (PQconninfoOption) options = PQconninfoParse (url, NULL);

  if ((g_str_has_prefix (url, "postgresql://") || g_str_has_prefix (url, "postgres://")) &&
      options != NULL && !has_stray_password (options))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                       _ ("This is no URL of the form postgresql://USER@HOST/DATABASE, or it has a "
                          "parameter that libpq does not know. In a password, “@”, “/” and “%” "
                          "are written as %40, %2F and %25"));
  return FALSE;
}

static void
fail_in_libpq (PGconn *connection, GError **error)
{
  const char *message = PQerrorMessage (connection);
  g_autofree char *line = g_utf8_make_valid (message, (gssize) strcspn (message, "\n"));

  g_set_error (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "PostgreSQL: %s", line);
}

/* By default libpq writes these to stderr, which may block. */
static void
ignore_notice (void *data, const PGresult *notice)
{
}

PGconn *
postgres_connect (const char *url, GError **error)
{
  /* The URL overrides what stands before it. A peer that is silent for 10 s counts as gone. */
  static const char *const keywords[] = { "fallback_application_name", "connect_timeout",
                                          "keepalives_idle",           "keepalives_interval",
                                          "tcp_user_timeout",          "dbname",
                                          "client_encoding",           NULL };
  const char *const values[] = { "mcp-glib", "5", "4", "2", "10000", url, "UTF8", NULL };
  g_autoptr (PGconn) connection = PQconnectdbParams (keywords, values, TRUE);

  if (PQstatus (connection) != CONNECTION_OK || PQsetnonblocking (connection, TRUE) != 0)
    {
      fail_in_libpq (connection, error);
      return NULL;
    }

  PQsetNoticeReceiver (connection, ignore_notice, NULL);
  return g_steal_pointer (&connection);
}

static gboolean
wait_for_socket (PGconn *connection,
                 GIOCondition events,
                 gint64 deadline,
                 GCancellable *cancellable,
                 GError **error)
{
  GPollFD fds[2] = { { PQsocket (connection), events } };
  gint64 left = deadline - g_get_monotonic_time ();
  gboolean can_cancel;

  if (left <= 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_TIMEOUT,
                           "PostgreSQL did not answer in time");
      return FALSE;
    }

  can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);
  g_poll (fds, can_cancel ? 2 : 1, (int) MIN (left / G_TIME_SPAN_MILLISECOND + 1, G_MAXINT));
  if (can_cancel)
    g_cancellable_release_fd (cancellable);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

PGresult *
postgres_next_result (PGconn *connection,
                      gint64 deadline,
                      GCancellable *cancellable,
                      GError **error)
{
  while (PQisBusy (connection))
    {
      int unsent = PQflush (connection);

      /* Flushing may have read what was waited for. */
      if (unsent >= 0 && !PQisBusy (connection))
        break;
      if (unsent >= 0 && !wait_for_socket (connection, unsent > 0 ? G_IO_IN | G_IO_OUT : G_IO_IN,
                                           deadline, cancellable, error))
        return NULL;

      if (unsent < 0 || !PQconsumeInput (connection))
        {
          fail_in_libpq (connection, error);
          return NULL;
        }
    }

  return PQgetResult (connection);
}

gboolean
postgres_check_result (const PGresult *result, GError **error)
{
  const char *message = PQresultErrorField (result, PG_DIAG_MESSAGE_PRIMARY);
  g_autofree char *valid = NULL;

  if (PQresultStatus (result) != PGRES_FATAL_ERROR && PQresultStatus (result) != PGRES_BAD_RESPONSE)
    return TRUE;

  valid = g_utf8_make_valid (message != NULL ? message : PQresultErrorMessage (result), -1);
  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "PostgreSQL: %s", g_strchomp (valid));
  return FALSE;
}

PGresult *
postgres_execute (PGconn *connection,
                  const char *sql,
                  gint64 deadline,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (PGresult) last = NULL;
  g_autoptr (GError) failure = NULL;
  PGresult *next;

  if (!PQsendQuery (connection, sql))
    {
      fail_in_libpq (connection, error);
      return NULL;
    }

  /* A statement that fails is the last to run. */
  while ((next = postgres_next_result (connection, deadline, cancellable, &failure)) != NULL)
    {
      PQclear (last);
      last = next;
    }

  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  return postgres_check_result (last, error) ? g_steal_pointer (&last) : NULL;
}

void
postgres_cancel (PGconn *connection)
{
  g_autoptr (PGcancel) cancel = PQgetCancel (connection);
  char reason[256];

  if (cancel != NULL && !PQcancel (cancel, reason, sizeof reason))
    g_debug ("Cannot cancel a statement: %s", reason);
}
