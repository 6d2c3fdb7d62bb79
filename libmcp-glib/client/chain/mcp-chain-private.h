/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-chain.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* A tool call whose arguments may hold references. */
typedef struct
{
  char *tool; /* NULL if there is no such call */
  McpJsonDocument *arguments;
  double timeout;
} McpChainAction;

/* Reference-counted, since a report outlives its chain. */
typedef struct
{
  char *id;
  McpChainAction action;
  McpChainAction compensation;
} McpChainStep;

struct _McpChain
{
  GObject parent_instance;

  double budget;
  double compensation_budget;
  GPtrArray *steps;
};

typedef enum
{
  MCP_CHAIN_NOT_RUN,
  MCP_CHAIN_OK,
  MCP_CHAIN_FAILED,
  MCP_CHAIN_TIMED_OUT,
  MCP_CHAIN_CANCELLED,
} McpChainStatus;

typedef struct
{
  McpChainStatus status;
  double elapsed;
  double timeout;
  McpResult *result;
  GError *error;
} McpChainOutcome;

struct _McpChainReport
{
  GObject parent_instance;

  GPtrArray *steps;
  McpChainOutcome *outcomes;      /* one for each step */
  McpChainOutcome *compensations; /* likewise */
  guint failed;                   /* the number of a step, or 0 */
  guint completed;
  double budget;
  double elapsed;
};

McpChainStep *mcp_chain_step_ref (McpChainStep *self);
void mcp_chain_step_unref (McpChainStep *self);
McpChainReport *mcp_chain_report_new (McpChain *chain);
void mcp_chain_emit_step_started (McpChain *self, guint number, const char *tool, McpCall *call);

/* Checks that the references of step @index (from 0), or of its compensation, name steps that
 * will have run. */
gboolean mcp_chain_check_references (GPtrArray *steps,
                                     guint index,
                                     gboolean compensation,
                                     GError **error);
/* The arguments of @action with the results in @report filled in. */
JsonNode *mcp_chain_expand (const McpChainAction *action, McpChainReport *report, GError **error);

G_END_DECLS
