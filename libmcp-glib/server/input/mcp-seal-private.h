/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-invocation-private.h"

G_BEGIN_DECLS

/* Encrypts the JSON @payload for the client to carry. Only the same call can open it again. */
char *mcp_seal (const McpInvocation *call, const GString *payload);
McpJsonDocument *mcp_unseal (const McpInvocation *call, const char *state, GError **error);

G_END_DECLS
