/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-policy-private.h"

#include "server/stats/mcp-stats-private.h"
#include "json/mcp-json-private.h"

#define FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS)
#define FIELD(member) G_STRUCT_OFFSET (McpServerPolicy, member)
#define SHORTEST 0.001
#define LONGEST 1e9

void
mcp_policy_get (const McpServerPolicy *self, guint offset, GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, G_STRUCT_MEMBER (double, self, offset));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, G_STRUCT_MEMBER (guint, self, offset));
  else
    g_value_set_boolean (value, G_STRUCT_MEMBER (gboolean, self, offset));
}

void
mcp_policy_set (McpServerPolicy *self, guint offset, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    G_STRUCT_MEMBER (double, self, offset) = g_value_get_double (value);
  else if (G_VALUE_HOLDS_UINT (value))
    G_STRUCT_MEMBER (guint, self, offset) = g_value_get_uint (value);
  else
    G_STRUCT_MEMBER (gboolean, self, offset) = g_value_get_boolean (value);
}

static void
install_seconds (GObjectClass *klass, const char *name, guint id, double min, double preset)
{
  g_object_class_install_property (
      klass, id, g_param_spec_double (name, NULL, NULL, min, LONGEST, preset, FLAGS));
}

static void
install_count (GObjectClass *klass, const char *name, guint id, guint min, guint max, guint preset)
{
  g_object_class_install_property (klass, id,
                                   g_param_spec_uint (name, NULL, NULL, min, max, preset, FLAGS));
}

void
mcp_policy_install_properties (GObjectClass *klass, guint first_id)
{
  /**
   * McpServer:timeout:
   *
   * The deadline of a call in seconds, unless its feature or plugin has one. Time in the queue
   * counts; time spent waiting for a person does not.
   */
  install_seconds (klass, "timeout", first_id + FIELD (timeout), SHORTEST, 45);

  /**
   * McpServer:drain-timeout:
   *
   * How many seconds pending requests get to finish after the end of a session's input.
   */
  install_seconds (klass, "drain-timeout", first_id + FIELD (drain_timeout), 0, 60);

  /**
   * McpServer:input-timeout:
   *
   * How many seconds a client gets to answer one round of questions.
   */
  install_seconds (klass, "input-timeout", first_id + FIELD (input_timeout), SHORTEST, 600);

  /**
   * McpServer:task-timeout:
   *
   * The deadline in seconds of a call that has become a task.
   */
  install_seconds (klass, "task-timeout", first_id + FIELD (task_timeout), SHORTEST, 3600);

  /**
   * McpServer:retention:
   *
   * For how many seconds finished tasks and idempotency keys are kept.
   */
  install_seconds (klass, "retention", first_id + FIELD (retention), SHORTEST, 86400);

  /**
   * McpServer:cache-ttl:
   *
   * For how many seconds clients may cache lists and the server's capabilities.
   */
  install_seconds (klass, "cache-ttl", first_id + FIELD (cache_ttl), 0, 0);

  /**
   * McpServer:max-message-size:
   *
   * The size of the largest message in bytes, for sessions that start from now on. The pending
   * requests of a session may add up to 16 times this.
   */
  install_count (klass, "max-message-size", first_id + FIELD (max_message_size), 1, G_MAXINT,
                 16 * 1024 * 1024);

  /**
   * McpServer:max-depth:
   *
   * How deeply the JSON of a message may nest.
   */
  install_count (klass, "max-depth", first_id + FIELD (max_depth), 1, MCP_JSON_MAX_DEPTH,
                 MCP_JSON_DEFAULT_DEPTH);

  /**
   * McpServer:max-concurrency:
   *
   * How many calls run at once in each plugin that does not say otherwise, and how many threads
   * the server's own blocking handlers get.
   */
  install_count (klass, "max-concurrency", first_id + FIELD (max_concurrency), 1, G_MAXINT, 64);

  /**
   * McpServer:max-queued:
   *
   * How many calls may wait for their turn in each plugin. The next is answered `overloaded`.
   */
  install_count (klass, "max-queued", first_id + FIELD (max_queued), 0, G_MAXINT, 20000);

  /**
   * McpServer:max-pending:
   *
   * How many requests a session may have pending. The next is answered `overloaded`, or if the
   * input is a regular file, not read yet.
   */
  install_count (klass, "max-pending", first_id + FIELD (max_pending), 1, G_MAXINT, 20000);

  /**
   * McpServer:max-backlog:
   *
   * How many bytes may wait for a peer to read them before its session stops reading too.
   */
  install_count (klass, "max-backlog", first_id + FIELD (max_backlog), 1, G_MAXINT,
                 4 * 1024 * 1024);

  /**
   * McpServer:max-input-rounds:
   *
   * How many rounds of questions one call may ask.
   */
  install_count (klass, "max-input-rounds", first_id + FIELD (max_input_rounds), 1, G_MAXINT, 16);

  /**
   * McpServer:max-subscriptions:
   *
   * How many resources and tasks one session or notification stream may subscribe to.
   */
  install_count (klass, "max-subscriptions", first_id + FIELD (max_subscriptions), 1, G_MAXINT,
                 1000);

  /**
   * McpServer:max-tasks:
   *
   * How many tasks may run at once.
   */
  install_count (klass, "max-tasks", first_id + FIELD (max_tasks), 1, G_MAXINT, 1000);

  /**
   * McpServer:page-size:
   *
   * How many features a page of a list holds at most.
   */
  install_count (klass, "page-size", first_id + FIELD (page_size), 1, G_MAXINT, 1000);

  /**
   * McpServer:rate-limit:
   *
   * How many calls, reads, prompts and completions a second each caller may start, or 0 for any
   * number. The next is answered `overloaded`, with `retry_after_seconds`. Where nobody is
   * authenticated, each stream is a caller, and all HTTP clients together are one.
   */
  g_object_class_install_property (
      klass, first_id + FIELD (rate_limit),
      g_param_spec_double ("rate-limit", NULL, NULL, 0, 1e6, 0, FLAGS));

  /**
   * McpServer:rate-burst:
   *
   * How many of those a caller that has rested may start at once, or 0 for a second's worth.
   */
  install_count (klass, "rate-burst", first_id + FIELD (rate_burst), 0, G_MAXINT, 0);

  /**
   * McpServer:alarm-threshold:
   *
   * The part of a tool's recent calls, from 0 to 1, that have to time out for
   * [signal@Server::timeout-alarm].
   */
  g_object_class_install_property (
      klass, first_id + FIELD (alarm_threshold),
      g_param_spec_double ("alarm-threshold", NULL, NULL, 0, 1, 0.02, FLAGS));

  /**
   * McpServer:alarm-minimum:
   *
   * How many recent timeouts that alarm takes at least.
   */
  install_count (klass, "alarm-minimum", first_id + FIELD (alarm_minimum), 1, MCP_STATS_WINDOW, 5);

  /**
   * McpServer:watchdog-timeout:
   *
   * After how many seconds a thread warns that the main loop is held, and by which handler, or 0
   * for no such thread. It is for a context that is iterated all the time.
   */
  install_seconds (klass, "watchdog-timeout", first_id + FIELD (watchdog_timeout), 0, 0);

  /**
   * McpServer:coerce-arguments:
   *
   * Whether a string such as `"5"` or `"true"` is converted where the schema wants what it
   * spells. Models often send these.
   */
  g_object_class_install_property (
      klass, first_id + FIELD (coerce_arguments),
      g_param_spec_boolean ("coerce-arguments", NULL, NULL, TRUE, FLAGS));
}
