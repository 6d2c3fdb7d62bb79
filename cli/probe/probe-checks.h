/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "probe/probe-run.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_PROBE_PASSED,
  MCP_PROBE_FAULT,
  MCP_PROBE_SKIPPED,
} McpProbeVerdict;

typedef struct
{
  const char *name;
  const char *title; /* to be translated */
  /* Whether it goes on with the process of the check before it, or needs a fresh one. */
  gboolean continues;
  gboolean needs_tool;
  McpProbeVerdict (*check) (McpProbeRun *run, GString *detail);
} McpProbeCheck;

/* In the order in which they must run. */
const McpProbeCheck *mcp_probe_get_checks (gsize *n_checks);

G_END_DECLS
