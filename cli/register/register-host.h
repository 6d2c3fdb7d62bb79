/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "register/register-config.h"

G_BEGIN_DECLS

/* A program that starts MCP servers, and where it keeps the list of them. */
typedef struct
{
  const char *name;
  const McpConfigFormat *format;
  const char *servers; /* the key that holds them */
  const char *(*get_folder) (void);
  const char *user_file;    /* in that folder, or NULL */
  const char *project_file; /* in the working directory, or NULL */
  const char *extra_key;    /* added to an entry that lacks it */
  const char *extra_value;
} McpCliHost;

const McpCliHost *mcp_cli_host_get_all (gsize *n_hosts);
/* NULL if there is no such host. */
const McpCliHost *mcp_cli_host_find (const char *name);
/* The absolute path of the file for the project or for the user; NULL if the host has none. */
char *mcp_cli_host_get_path (const McpCliHost *self, gboolean project);

G_END_DECLS
