/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-server-private.h"

/**
 * mcp_server_set_title:
 * @self: a server
 * @value: (nullable): the new value
 *
 * Sets [property@Server:title].
 *
 * Since: 1.2
 */
void
mcp_server_set_title (McpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "title", value, NULL);
}

/**
 * mcp_server_set_instructions:
 * @self: a server
 * @value: (nullable): the new value
 *
 * Sets [property@Server:instructions].
 *
 * Since: 1.2
 */
void
mcp_server_set_instructions (McpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "instructions", value, NULL);
}

/**
 * mcp_server_set_signing_key:
 * @self: a server
 * @value: (nullable): the new value
 *
 * Sets [property@Server:signing-key].
 *
 * Since: 1.2
 */
void
mcp_server_set_signing_key (McpServer *self, GBytes *value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "signing-key", value, NULL);
}

/**
 * mcp_server_get_timeout:
 * @self: a server
 *
 * Gets [property@Server:timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_timeout (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->timeout;
}

/**
 * mcp_server_set_timeout:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:timeout].
 *
 * Since: 1.2
 */
void
mcp_server_set_timeout (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "timeout", value, NULL);
}

/**
 * mcp_server_get_drain_timeout:
 * @self: a server
 *
 * Gets [property@Server:drain-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_drain_timeout (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->drain_timeout;
}

/**
 * mcp_server_set_drain_timeout:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:drain-timeout].
 *
 * Since: 1.2
 */
void
mcp_server_set_drain_timeout (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "drain-timeout", value, NULL);
}

/**
 * mcp_server_get_input_timeout:
 * @self: a server
 *
 * Gets [property@Server:input-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_input_timeout (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->input_timeout;
}

/**
 * mcp_server_set_input_timeout:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:input-timeout].
 *
 * Since: 1.2
 */
void
mcp_server_set_input_timeout (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "input-timeout", value, NULL);
}

/**
 * mcp_server_get_task_timeout:
 * @self: a server
 *
 * Gets [property@Server:task-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_task_timeout (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->task_timeout;
}

/**
 * mcp_server_set_task_timeout:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:task-timeout].
 *
 * Since: 1.2
 */
void
mcp_server_set_task_timeout (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "task-timeout", value, NULL);
}

/**
 * mcp_server_get_retention:
 * @self: a server
 *
 * Gets [property@Server:retention].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_retention (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->retention;
}

/**
 * mcp_server_set_retention:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:retention].
 *
 * Since: 1.2
 */
void
mcp_server_set_retention (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "retention", value, NULL);
}

/**
 * mcp_server_get_cache_ttl:
 * @self: a server
 *
 * Gets [property@Server:cache-ttl].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_cache_ttl (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->cache_ttl;
}

/**
 * mcp_server_set_cache_ttl:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:cache-ttl].
 *
 * Since: 1.2
 */
void
mcp_server_set_cache_ttl (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "cache-ttl", value, NULL);
}

/**
 * mcp_server_get_max_message_size:
 * @self: a server
 *
 * Gets [property@Server:max-message-size].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_message_size (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_message_size;
}

/**
 * mcp_server_set_max_message_size:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-message-size].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_message_size (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-message-size", value, NULL);
}

/**
 * mcp_server_get_max_depth:
 * @self: a server
 *
 * Gets [property@Server:max-depth].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_depth (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_depth;
}

/**
 * mcp_server_set_max_depth:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-depth].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_depth (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-depth", value, NULL);
}

/**
 * mcp_server_get_max_concurrency:
 * @self: a server
 *
 * Gets [property@Server:max-concurrency].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_concurrency (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_concurrency;
}

/**
 * mcp_server_set_max_concurrency:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-concurrency].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_concurrency (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-concurrency", value, NULL);
}

/**
 * mcp_server_get_max_queued:
 * @self: a server
 *
 * Gets [property@Server:max-queued].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_queued (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_queued;
}

/**
 * mcp_server_set_max_queued:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-queued].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_queued (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-queued", value, NULL);
}

/**
 * mcp_server_get_max_pending:
 * @self: a server
 *
 * Gets [property@Server:max-pending].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_pending (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_pending;
}

/**
 * mcp_server_set_max_pending:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-pending].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_pending (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-pending", value, NULL);
}

/**
 * mcp_server_get_max_backlog:
 * @self: a server
 *
 * Gets [property@Server:max-backlog].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_backlog (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_backlog;
}

/**
 * mcp_server_set_max_backlog:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-backlog].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_backlog (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-backlog", value, NULL);
}

/**
 * mcp_server_get_max_input_rounds:
 * @self: a server
 *
 * Gets [property@Server:max-input-rounds].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_input_rounds (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_input_rounds;
}

/**
 * mcp_server_set_max_input_rounds:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-input-rounds].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_input_rounds (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-input-rounds", value, NULL);
}

/**
 * mcp_server_get_max_subscriptions:
 * @self: a server
 *
 * Gets [property@Server:max-subscriptions].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_subscriptions (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_subscriptions;
}

/**
 * mcp_server_set_max_subscriptions:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-subscriptions].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_subscriptions (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-subscriptions", value, NULL);
}

/**
 * mcp_server_get_max_tasks:
 * @self: a server
 *
 * Gets [property@Server:max-tasks].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_max_tasks (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->max_tasks;
}

/**
 * mcp_server_set_max_tasks:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:max-tasks].
 *
 * Since: 1.2
 */
void
mcp_server_set_max_tasks (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "max-tasks", value, NULL);
}

/**
 * mcp_server_get_page_size:
 * @self: a server
 *
 * Gets [property@Server:page-size].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_page_size (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->page_size;
}

/**
 * mcp_server_set_page_size:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:page-size].
 *
 * Since: 1.2
 */
void
mcp_server_set_page_size (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "page-size", value, NULL);
}

/**
 * mcp_server_get_rate_burst:
 * @self: a server
 *
 * Gets [property@Server:rate-burst].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_rate_burst (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->rate_burst;
}

/**
 * mcp_server_set_rate_burst:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:rate-burst].
 *
 * Since: 1.2
 */
void
mcp_server_set_rate_burst (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "rate-burst", value, NULL);
}

/**
 * mcp_server_get_alarm_minimum:
 * @self: a server
 *
 * Gets [property@Server:alarm-minimum].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_server_get_alarm_minimum (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->alarm_minimum;
}

/**
 * mcp_server_set_alarm_minimum:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:alarm-minimum].
 *
 * Since: 1.2
 */
void
mcp_server_set_alarm_minimum (McpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "alarm-minimum", value, NULL);
}

/**
 * mcp_server_get_watchdog_timeout:
 * @self: a server
 *
 * Gets [property@Server:watchdog-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_watchdog_timeout (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->watchdog_timeout;
}

/**
 * mcp_server_set_watchdog_timeout:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:watchdog-timeout].
 *
 * Since: 1.2
 */
void
mcp_server_set_watchdog_timeout (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "watchdog-timeout", value, NULL);
}

/**
 * mcp_server_get_rate_limit:
 * @self: a server
 *
 * Gets [property@Server:rate-limit].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_rate_limit (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->rate_limit;
}

/**
 * mcp_server_set_rate_limit:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:rate-limit].
 *
 * Since: 1.2
 */
void
mcp_server_set_rate_limit (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "rate-limit", value, NULL);
}

/**
 * mcp_server_get_alarm_threshold:
 * @self: a server
 *
 * Gets [property@Server:alarm-threshold].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_server_get_alarm_threshold (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return mcp_server_get_policy (self)->alarm_threshold;
}

/**
 * mcp_server_set_alarm_threshold:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:alarm-threshold].
 *
 * Since: 1.2
 */
void
mcp_server_set_alarm_threshold (McpServer *self, double value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "alarm-threshold", value, NULL);
}

/**
 * mcp_server_get_coerce_arguments:
 * @self: a server
 *
 * Gets [property@Server:coerce-arguments].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_server_get_coerce_arguments (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);

  return mcp_server_get_policy (self)->coerce_arguments;
}

/**
 * mcp_server_set_coerce_arguments:
 * @self: a server
 * @value: the new value
 *
 * Sets [property@Server:coerce-arguments].
 *
 * Since: 1.2
 */
void
mcp_server_set_coerce_arguments (McpServer *self, gboolean value)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_set (self, "coerce-arguments", value, NULL);
}
