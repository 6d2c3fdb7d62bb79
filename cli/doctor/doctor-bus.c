/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "doctor/doctor.h"

#define TIMEOUT_SECONDS 5

typedef struct
{
  gboolean done;
  GError *error;
} Attempt;

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Attempt *attempt = user_data;
  g_autoptr (GDBusConnection) connection =
      g_dbus_connection_new_for_address_finish (result, &attempt->error);

  attempt->done = TRUE;
}

static gboolean
on_timeout (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

void
mcp_doctor_check_bus (McpDoctor *self)
{
  const char *remedy = _ ("Only the desktop and dbus modules and --app need it. Run in a desktop "
                          "session, or correct DBUS_SESSION_BUS_ADDRESS.");
  g_autoptr (GError) error = NULL;
  g_autofree char *address = mcp_find_session_bus (&error);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Attempt attempt = { 0 };
  guint timeout;

  if (address == NULL)
    {
      mcp_doctor_add (self, "bus", MCP_FINDING_WARNING, remedy, "%s", error->message);
      return;
    }

  timeout = g_timeout_add_seconds (TIMEOUT_SECONDS, on_timeout, cancellable);
  g_dbus_connection_new_for_address (address, G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT, NULL,
                                     cancellable, on_connected, &attempt);
  while (!attempt.done)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timeout);
  error = attempt.error;

  if (error == NULL)
    mcp_doctor_add (self, "bus", MCP_FINDING_OK, NULL, "%s", address);
  else if (g_cancellable_is_cancelled (cancellable))
    mcp_doctor_add (self, "bus", MCP_FINDING_PROBLEM, remedy, _ ("%s did not answer within %d s"),
                    address, TIMEOUT_SECONDS);
  else
    mcp_doctor_add (self, "bus", MCP_FINDING_PROBLEM, remedy, "%s: %s", address, error->message);
}
