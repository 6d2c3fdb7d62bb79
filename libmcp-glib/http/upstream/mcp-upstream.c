/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-upstream-call-private.h"
#include "http/upstream/mcp-upstream-private.h"

/**
 * McpUpstream:
 *
 * Sends HTTP requests on behalf of tools, so that no service can hang or flood them.
 *
 * Each phase of a request has a timeout of its own inside the deadline of the call, and an error
 * names the phase. Calls beyond the connection limit wait in order. Failures are retried where
 * that is safe, and a service that keeps failing is left alone for a while.
 *
 * Up to ten redirects are followed, but none from `https` to `http`. The system's proxy settings
 * apply, except to loopback.
 *
 * An upstream belongs to the thread-default main context of its creation.
 */

G_DEFINE_FINAL_TYPE (McpUpstream, mcp_upstream, G_TYPE_OBJECT)

typedef enum
{
  PROP_POOL_TIMEOUT = 1, /* these four are in the order of McpPhase */
  PROP_CONNECT_TIMEOUT,
  PROP_WRITE_TIMEOUT,
  PROP_READ_TIMEOUT,
  PROP_RETRIES,
  PROP_MAX_CONNECTIONS,
  PROP_MAX_BYTES,
  PROP_FAILURE_THRESHOLD,
  PROP_RECOVERY_TIME,
  PROP_TLS_DATABASE,
} McpUpstreamProperty;

static GParamSpec *properties[PROP_TLS_DATABASE + 1];

static void
mcp_upstream_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpUpstream *self = MCP_UPSTREAM (object);

  switch ((McpUpstreamProperty) id)
    {
    case PROP_POOL_TIMEOUT:
    case PROP_CONNECT_TIMEOUT:
    case PROP_WRITE_TIMEOUT:
    case PROP_READ_TIMEOUT:
      g_value_set_double (value, self->timeouts[id - PROP_POOL_TIMEOUT]);
      break;
    case PROP_RETRIES:
      g_value_set_uint (value, self->retries);
      break;
    case PROP_MAX_CONNECTIONS:
      g_value_set_uint (value, self->pool.max_connections);
      break;
    case PROP_MAX_BYTES:
      g_value_set_uint (value, self->max_bytes);
      break;
    case PROP_FAILURE_THRESHOLD:
      g_value_set_uint (value, self->breaker.threshold);
      break;
    case PROP_RECOVERY_TIME:
      g_value_set_double (value, mcp_span_to_seconds (self->breaker.recovery_time));
      break;
    case PROP_TLS_DATABASE:
      g_value_set_object (value, self->pool.tls_database);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_upstream_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpUpstream *self = MCP_UPSTREAM (object);

  switch ((McpUpstreamProperty) id)
    {
    case PROP_POOL_TIMEOUT:
    case PROP_CONNECT_TIMEOUT:
    case PROP_WRITE_TIMEOUT:
    case PROP_READ_TIMEOUT:
      self->timeouts[id - PROP_POOL_TIMEOUT] = g_value_get_double (value);
      break;
    case PROP_RETRIES:
      self->retries = g_value_get_uint (value);
      break;
    case PROP_MAX_CONNECTIONS:
      self->pool.max_connections = g_value_get_uint (value);
      break;
    case PROP_MAX_BYTES:
      self->max_bytes = g_value_get_uint (value);
      break;
    case PROP_FAILURE_THRESHOLD:
      self->breaker.threshold = g_value_get_uint (value);
      break;
    case PROP_RECOVERY_TIME:
      self->breaker.recovery_time = mcp_seconds_to_span (g_value_get_double (value));
      break;
    case PROP_TLS_DATABASE:
      if (g_set_object (&self->pool.tls_database, g_value_get_object (value)))
        mcp_connection_pool_close_idle (&self->pool);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_upstream_finalize (GObject *object)
{
  McpUpstream *self = MCP_UPSTREAM (object);

  mcp_connection_pool_close_idle (&self->pool);
  mcp_breaker_clear (&self->breaker);
  g_clear_object (&self->pool.tls_database);
  g_clear_pointer (&self->policy, mcp_host_policy_unref);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);

  G_OBJECT_CLASS (mcp_upstream_parent_class)->finalize (object);
}

static void
mcp_upstream_class_init (McpUpstreamClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mcp_upstream_get_property;
  object_class->set_property = mcp_upstream_set_property;
  object_class->finalize = mcp_upstream_finalize;

  /**
   * McpUpstream:pool-timeout:
   *
   * The seconds that a call may wait for a free connection.
   */
  properties[PROP_POOL_TIMEOUT] =
      g_param_spec_double ("pool-timeout", NULL, NULL, 0, G_MAXDOUBLE, 10, flags);

  /**
   * McpUpstream:connect-timeout:
   *
   * The seconds allowed for the name look-up, the connection and the TLS handshake together.
   */
  properties[PROP_CONNECT_TIMEOUT] =
      g_param_spec_double ("connect-timeout", NULL, NULL, 0, G_MAXDOUBLE, 10, flags);

  /**
   * McpUpstream:write-timeout:
   *
   * The seconds for which the server may take no part of the request.
   */
  properties[PROP_WRITE_TIMEOUT] =
      g_param_spec_double ("write-timeout", NULL, NULL, 0, G_MAXDOUBLE, 10, flags);

  /**
   * McpUpstream:read-timeout:
   *
   * The seconds to wait for the headers of the response, and then for each part of its body.
   */
  properties[PROP_READ_TIMEOUT] =
      g_param_spec_double ("read-timeout", NULL, NULL, 0, G_MAXDOUBLE, 30, flags);

  /**
   * McpUpstream:retries:
   *
   * How often a failed call is tried again, if the failure may pass and if the call is idempotent
   * or was never sent. The wait doubles from about 0.2 s, with jitter, and is at least what
   * `Retry-After` asks for. A retry that would not fit in the deadline is not made.
   */
  properties[PROP_RETRIES] = g_param_spec_uint ("retries", NULL, NULL, 0, 100, 1, flags);

  /**
   * McpUpstream:max-connections:
   *
   * The most connections that are open at once, to all hosts together.
   */
  properties[PROP_MAX_CONNECTIONS] =
      g_param_spec_uint ("max-connections", NULL, NULL, 1, 65535, 16, flags);

  /**
   * McpUpstream:max-bytes:
   *
   * The largest response body, after decompression.
   */
  properties[PROP_MAX_BYTES] =
      g_param_spec_uint ("max-bytes", NULL, NULL, 0, G_MAXINT, 4 * 1024 * 1024, flags);

  /**
   * McpUpstream:failure-threshold:
   *
   * After this many calls in a row to one origin end in a timeout, a network error or a 5xx
   * status, further calls fail at once. 0 turns this circuit breaker off.
   */
  properties[PROP_FAILURE_THRESHOLD] =
      g_param_spec_uint ("failure-threshold", NULL, NULL, 0, G_MAXUINT, 5, flags);

  /**
   * McpUpstream:recovery-time:
   *
   * The seconds after which the circuit breaker lets one call through, to see whether the origin
   * has recovered.
   */
  properties[PROP_RECOVERY_TIME] =
      g_param_spec_double ("recovery-time", NULL, NULL, 0, G_MAXDOUBLE, 5, flags);

  /**
   * McpUpstream:tls-database:
   *
   * The certificate authorities to trust in place of the system's. Set it before the first call.
   */
  properties[PROP_TLS_DATABASE] =
      g_param_spec_object ("tls-database", NULL, NULL, G_TYPE_TLS_DATABASE, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);
}

static void
mcp_upstream_init (McpUpstream *self)
{
  self->timers = mcp_timer_queue_new (g_main_context_get_thread_default ());
  self->pool.use_proxy = TRUE;
  mcp_breaker_init (&self->breaker);
}

/**
 * mcp_upstream_new:
 *
 * Creates an upstream that may reach any host.
 *
 * Returns: (transfer full): the upstream
 */
McpUpstream *
mcp_upstream_new (void)
{
  return g_object_new (MCP_TYPE_UPSTREAM, NULL);
}

/**
 * mcp_upstream_set_allowed_hosts:
 * @self: an upstream with no call under way
 * @hosts: (array zero-terminated=1): the hosts that may be reached
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Confines the upstream, for URLs that come from a model. Anything else fails with
 * `MCP_ERROR_DENIED`, also if a redirect leads there.
 *
 * An entry is a name, `*.domain` for the names below a domain, `*` for any host, an address, or a
 * range such as `10.0.0.0/8`. It may end in `:port`. A loopback, private, link-local or reserved
 * address is connected to only if it is itself listed, whatever name resolves to it. No proxy is
 * used, because it would hide the address.
 *
 * Returns: `FALSE` if an entry is malformed; then nothing changes
 */
gboolean
mcp_upstream_set_allowed_hosts (McpUpstream *self, const char *const *hosts, GError **error)
{
  McpHostPolicy *policy;

  g_return_val_if_fail (MCP_IS_UPSTREAM (self), FALSE);
  g_return_val_if_fail (hosts != NULL, FALSE);
  g_return_val_if_fail (self->pool.n_busy == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  policy = mcp_host_policy_new (hosts, error);
  if (policy == NULL)
    return FALSE;

  g_clear_pointer (&self->policy, mcp_host_policy_unref);
  self->policy = policy;
  self->pool.use_proxy = FALSE;
  mcp_connection_pool_close_idle (&self->pool);
  return TRUE;
}

/**
 * mcp_upstream_send_async:
 * @self: an upstream
 * @call: a call that has not been sent
 * @cancellable: (nullable): ends the call at once, in any phase
 * @callback: (scope async): called when the call has ended
 * @user_data: data for @callback
 *
 * Sends @call and reads the whole response into it.
 */
void
mcp_upstream_send_async (McpUpstream *self,
                         McpUpstreamCall *call,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (MCP_IS_UPSTREAM_CALL (call));
  g_return_if_fail (call->url != NULL && !call->used);
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  mcp_upstream_call_begin (call);
  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_upstream_send_async);
  g_task_set_check_cancellable (task, FALSE);
  mcp_upstream_run (task, call);
}

/**
 * mcp_upstream_send_finish:
 * @self: an upstream
 * @result: the result that the callback got
 * @error: return location for `G_IO_ERROR_CANCELLED` or an error in `MCP_ERROR`
 *
 * Finishes [method@Upstream.send_async].
 *
 * A status of 400 or more is `MCP_ERROR_UPSTREAM_ERROR`, as is a response that was cut short. The
 * message of an error is written for a model, and [method@UpstreamCall.get_failure_details] has
 * the rest.
 *
 * Returns: `TRUE` if a whole response with a status below 400 came
 */
gboolean
mcp_upstream_send_finish (McpUpstream *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_upstream_send_async), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
