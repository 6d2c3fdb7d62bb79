/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The server's numeric properties. Durations are seconds. */
typedef struct
{
  double timeout;
  double drain_timeout;
  double input_timeout;
  double task_timeout;
  double retention;
  double cache_ttl;
  double watchdog_timeout;
  double alarm_threshold;
  double rate_limit;
  guint alarm_minimum;
  guint rate_burst;
  guint max_message_size;
  guint max_depth;
  guint max_concurrency;
  guint max_queued;
  guint max_pending;
  guint max_backlog;
  guint max_input_rounds;
  guint max_subscriptions;
  guint max_tasks;
  guint page_size;
  gboolean coerce_arguments;
} McpServerPolicy;

/* Each field is a property, whose id is @first_id plus its offset. */
void mcp_policy_install_properties (GObjectClass *klass, guint first_id);
void mcp_policy_get (const McpServerPolicy *self, guint offset, GValue *value);
void mcp_policy_set (McpServerPolicy *self, guint offset, const GValue *value);

G_END_DECLS
