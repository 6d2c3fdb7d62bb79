/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define BUS_PROPERTIES "org.freedesktop.DBus.Properties"

/* Milliseconds for a bus call of @request. They end just before its deadline, so that the error
 * can name the service. */
int bus_get_timeout (McpRequest *request);

/* Replaces the error of a call to the service @name by one that a model can act on, and adds the
 * details to the failure of @request, if that is given. */
void bus_explain_error (McpRequest *request, const char *name, GError **error);

G_END_DECLS
