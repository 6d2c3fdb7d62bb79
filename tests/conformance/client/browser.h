/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

/* @context is what the runner passes, or NULL. */
void set_up_oauth (McpHttpEndpoint *endpoint, const char *scenario, JsonObject *context);
