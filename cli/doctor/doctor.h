/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_FINDING_OK,
  MCP_FINDING_WARNING, /* only some uses need it */
  MCP_FINDING_PROBLEM,
} McpFindingKind;

typedef struct
{
  const char *check;
  McpFindingKind kind;
  char *detail;
  char *remedy; /* NULL if all is well */
} McpFinding;

typedef struct
{
  const char *const *server_flags; /* or NULL */
  GArray *findings;
} McpDoctor;

void mcp_doctor_init (McpDoctor *self, const char *const *server_flags);
void mcp_doctor_clear (McpDoctor *self);

/* @check is a static string, and @remedy may be NULL. */
void mcp_doctor_add (McpDoctor *self,
                     const char *check,
                     McpFindingKind kind,
                     const char *remedy,
                     const char *format,
                     ...) G_GNUC_PRINTF (5, 6);

/* Runs a program for a limited time, and returns its exit status, or -1. @output is what it
 * printed, and @cause the last line of its standard error or why it did not run. */
int mcp_doctor_run (const char *const *argv, char **output, char **cause);

/* The program, and the plugins that it would load. */
void mcp_doctor_check_server (McpDoctor *self);
/* The files of the hosts, and the programs that they name. */
void mcp_doctor_check_hosts (McpDoctor *self);
void mcp_doctor_check_bus (McpDoctor *self);
/* Python and GJS. */
void mcp_doctor_check_bindings (McpDoctor *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpDoctor, mcp_doctor_clear)

G_END_DECLS
