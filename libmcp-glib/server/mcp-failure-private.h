/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-reply-private.h"

G_BEGIN_DECLS

/* Only 2025-11-25 has this code. We ask instead, but a proxied server may send it. */
#define MCP_URL_ELICITATION_REQUIRED (-32042)

/* The detail that marks a JSON-RPC error as another server's, and holds its data or "". No handler
 * can set it, since it is not UTF-8. */
#define MCP_DETAIL_VERBATIM_DATA "\xff"

/* What a call that has ended did to the world. */
typedef enum
{
  MCP_EFFECT_NONE,    /* it can run again */
  MCP_EFFECT_KNOWN,   /* its result says */
  MCP_EFFECT_UNKNOWN, /* it was cut off */
} McpEffect;

/* An error as the client gets it. */
typedef struct
{
  int code;         /* of the JSON-RPC error; 0 if the failure is a tool's result */
  const char *kind; /* "timeout", "denied" and so on */
  char *message;
  char *json; /* the failure object, or the data of the error; may be NULL */
  McpEffect effect;
  GError *cause;
} McpFailure;

/* How far the call had got. */
typedef struct
{
  const McpInvocation *call;
  GTree *details; /* a text map of more members, or NULL */
  const char *missing_capability;
  gint64 elapsed;
  double timeout;
  gboolean started;
  gboolean finished; /* only its answer is lost */
  gboolean is_task;
} McpCircumstances;

void mcp_failure_init (McpFailure *self, const McpCircumstances *facts, const GError *error);
void mcp_failure_clear (McpFailure *self);
void mcp_failure_to_reply (const McpFailure *self, const McpInvocation *call, McpReply *reply);

G_END_DECLS
