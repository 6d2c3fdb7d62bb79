/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "dbus-module.h"

void
service_report (Service *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  mcp_plugin_report_problem (self->plugin, message);
}
