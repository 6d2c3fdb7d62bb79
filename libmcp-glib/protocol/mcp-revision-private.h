/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_REVISION_NONE,
  MCP_REVISION_2024_11_05,
  MCP_REVISION_2025_03_26,
  MCP_REVISION_2025_06_18,
  MCP_REVISION_2025_11_25,
  MCP_REVISION_2026_07_28,
} McpRevision;

#define MCP_REVISION_LATEST MCP_REVISION_2026_07_28
#define MCP_REVISION_LATEST_HANDSHAKE MCP_REVISION_2025_11_25

#define MCP_BETWEEN(first, last) ((2 << MCP_REVISION_##last) - (1 << MCP_REVISION_##first))
#define MCP_SINCE(first) MCP_BETWEEN (first, LATEST)

/* All that differs by revision. Each trait is the set of revisions that have it. */
typedef enum
{
  /* initialize, ping, server-sent requests, resources/subscribe, logging/setLevel, -32002 */
  MCP_HAS_HANDSHAKE = MCP_BETWEEN (2024_11_05, 2025_11_25),
  /* Per-request _meta, resultType, input_required, subscriptions/listen, cache hints, tasks */
  MCP_HAS_STATELESS = MCP_SINCE (2026_07_28),

  MCP_HAS_BATCHES = MCP_BETWEEN (2025_03_26, 2025_03_26),
  /* An error for a message whose id is unknown says "id": null, where later ones omit it. */
  MCP_HAS_NULL_ID = MCP_BETWEEN (2024_11_05, 2025_06_18),

  MCP_HAS_AUDIO = MCP_SINCE (2025_03_26),
  MCP_HAS_COMPLETIONS_CAPABILITY = MCP_SINCE (2025_03_26),
  MCP_HAS_PROGRESS_MESSAGE = MCP_SINCE (2025_03_26),
  MCP_HAS_TOOL_ANNOTATIONS = MCP_SINCE (2025_03_26),

  MCP_HAS_ELICITATION = MCP_SINCE (2025_06_18),
  MCP_HAS_RESOURCE_LINKS = MCP_SINCE (2025_06_18),
  MCP_HAS_STRUCTURED_CONTENT = MCP_SINCE (2025_06_18),
  MCP_HAS_TITLES = MCP_SINCE (2025_06_18),
  MCP_HAS_VERSION_HEADER = MCP_SINCE (2025_06_18),

  MCP_HAS_ELICITATION_ID = MCP_BETWEEN (2025_11_25, 2025_11_25),
  /* Choices with titles ("oneOf") and multiple choices in forms */
  MCP_HAS_FORM_CHOICES = MCP_SINCE (2025_11_25),
  MCP_HAS_ICONS = MCP_SINCE (2025_11_25),
  MCP_HAS_PRIMING_EVENT = MCP_BETWEEN (2025_11_25, 2025_11_25),
  MCP_HAS_URL_ELICITATION = MCP_SINCE (2025_11_25),

  /* Structured content and output schemas that are not objects */
  MCP_HAS_ANY_STRUCTURED_CONTENT = MCP_SINCE (2026_07_28),
  /* true and false as the schema of a tool's property */
  MCP_HAS_BOOLEAN_SCHEMAS = MCP_SINCE (2026_07_28),
} McpRevisionTrait;

static inline gboolean
mcp_revision_has (McpRevision revision, McpRevisionTrait trait)
{
  return ((guint) trait >> revision) & 1;
}

/* MCP_REVISION_NONE for a revision that we do not know, and for NULL. */
MCP_PRIVATE_API
McpRevision mcp_revision_from_string (const char *name);
MCP_PRIVATE_API
const char *mcp_revision_to_string (McpRevision revision);
/* Appends the revisions that have @trait as a JSON array, newest first. */
MCP_PRIVATE_API
void mcp_revision_write_all (McpRevisionTrait trait, GString *out);

G_END_DECLS
