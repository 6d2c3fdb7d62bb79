/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The secrets that ${keyring:NAME} stands for. They are reached through a module, so that only a
 * program that uses one loads libsecret. Each function blocks. */
typedef struct
{
  /* Fails with G_IO_ERROR_NOT_FOUND if there is none, as does remove(). */
  char *(*look_up) (const char *name, GError **error);
  gboolean (*store) (const char *name, const char *secret, GError **error);
  gboolean (*remove) (const char *name, GError **error);
  GStrv (*list) (GError **error);
} McpKeyring;

#define MCP_KEYRING_SYMBOL "mcp_keyring_functions"

MCP_PRIVATE_API
const McpKeyring *mcp_keyring_load (GError **error);

G_END_DECLS
