/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-upstream-call-private.h"
#include "http/upstream/mcp-upstream-private.h"
#include "http/upstream/mcp-upstream-run-private.h"

/**
 * McpUpstream:
 *
 * Sends HTTP requests on behalf of tools, so that no service can hang or flood them.
 *
 * Each phase of a request has a timeout of its own inside the deadline of the call, and an error
 * names the phase. Calls beyond the connection limit wait in order. Failures are retried where
 * that is safe, and a service that keeps failing is left alone for a while.
 *
 * Up to ten redirects are followed, but none from `https` to `http`. One to another origin may lead
 * only to a public address, unless [method@Upstream.set_allowed_redirects] says otherwise. Status
 * 301 or 302 for a request that changes something is an error, which names the new address. The
 * system's proxy settings apply, except to loopback.
 *
 * An upstream belongs to the thread-default main context of its creation.
 */

struct _McpUpstream
{
  GObject parent_instance;

  McpRunOptions options;
  guint failure_threshold;
  double recovery_time;
};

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
      g_value_set_double (value, self->options.timeouts[id - PROP_POOL_TIMEOUT]);
      break;
    case PROP_RETRIES:
      g_value_set_uint (value, self->options.retries);
      break;
    case PROP_MAX_CONNECTIONS:
      g_value_set_uint (value, mcp_connection_pool_get_max_connections (self->options.pool));
      break;
    case PROP_MAX_BYTES:
      g_value_set_uint (value, self->options.max_bytes);
      break;
    case PROP_FAILURE_THRESHOLD:
      g_value_set_uint (value, self->failure_threshold);
      break;
    case PROP_RECOVERY_TIME:
      g_value_set_double (value, self->recovery_time);
      break;
    case PROP_TLS_DATABASE:
      g_value_set_object (value, mcp_connection_pool_get_tls_database (self->options.pool));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
configure_breaker (McpUpstream *self)
{
  mcp_breaker_configure (self->options.breaker, self->failure_threshold,
                         mcp_seconds_to_span (self->recovery_time));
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
      self->options.timeouts[id - PROP_POOL_TIMEOUT] = g_value_get_double (value);
      break;
    case PROP_RETRIES:
      self->options.retries = g_value_get_uint (value);
      break;
    case PROP_MAX_CONNECTIONS:
      mcp_connection_pool_set_max_connections (self->options.pool, g_value_get_uint (value));
      break;
    case PROP_MAX_BYTES:
      self->options.max_bytes = g_value_get_uint (value);
      break;
    case PROP_FAILURE_THRESHOLD:
      self->failure_threshold = g_value_get_uint (value);
      configure_breaker (self);
      break;
    case PROP_RECOVERY_TIME:
      self->recovery_time = g_value_get_double (value);
      configure_breaker (self);
      break;
    case PROP_TLS_DATABASE:
      mcp_connection_pool_set_tls_database (self->options.pool, g_value_get_object (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_upstream_finalize (GObject *object)
{
  McpUpstream *self = MCP_UPSTREAM (object);

  mcp_connection_pool_free (self->options.pool);
  mcp_breaker_free (self->options.breaker);
  mcp_timer_queue_free (self->options.timers);
  g_clear_pointer (&self->options.host_policy, mcp_host_policy_unref);
  g_clear_pointer (&self->options.redirect_policy, mcp_host_policy_unref);
  g_clear_object (&self->options.authorizer);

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
  self->options.timers = mcp_timer_queue_new (g_main_context_get_thread_default ());
  self->options.pool = mcp_connection_pool_new (1);
  self->options.breaker = mcp_breaker_new ();
  self->options.redirect_policy = mcp_host_policy_new_public ((const char *[]){ NULL }, NULL);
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
 * mcp_upstream_get_pool_timeout:
 * @self: an upstream
 *
 * Gets [property@Upstream:pool-timeout].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
double
mcp_upstream_get_pool_timeout (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.timeouts[MCP_PHASE_POOL];
}

/**
 * mcp_upstream_set_pool_timeout:
 * @self: an upstream
 * @seconds: the new value
 *
 * Sets [property@Upstream:pool-timeout].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_pool_timeout (McpUpstream *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (seconds >= 0);

  g_object_set (self, "pool-timeout", seconds, NULL);
}

/**
 * mcp_upstream_get_connect_timeout:
 * @self: an upstream
 *
 * Gets [property@Upstream:connect-timeout].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
double
mcp_upstream_get_connect_timeout (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.timeouts[MCP_PHASE_CONNECT];
}

/**
 * mcp_upstream_set_connect_timeout:
 * @self: an upstream
 * @seconds: the new value
 *
 * Sets [property@Upstream:connect-timeout].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_connect_timeout (McpUpstream *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (seconds >= 0);

  g_object_set (self, "connect-timeout", seconds, NULL);
}

/**
 * mcp_upstream_get_write_timeout:
 * @self: an upstream
 *
 * Gets [property@Upstream:write-timeout].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
double
mcp_upstream_get_write_timeout (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.timeouts[MCP_PHASE_WRITE];
}

/**
 * mcp_upstream_set_write_timeout:
 * @self: an upstream
 * @seconds: the new value
 *
 * Sets [property@Upstream:write-timeout].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_write_timeout (McpUpstream *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (seconds >= 0);

  g_object_set (self, "write-timeout", seconds, NULL);
}

/**
 * mcp_upstream_get_read_timeout:
 * @self: an upstream
 *
 * Gets [property@Upstream:read-timeout].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
double
mcp_upstream_get_read_timeout (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.timeouts[MCP_PHASE_READ];
}

/**
 * mcp_upstream_set_read_timeout:
 * @self: an upstream
 * @seconds: the new value
 *
 * Sets [property@Upstream:read-timeout].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_read_timeout (McpUpstream *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (seconds >= 0);

  g_object_set (self, "read-timeout", seconds, NULL);
}

/**
 * mcp_upstream_get_retries:
 * @self: an upstream
 *
 * Gets [property@Upstream:retries].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
guint
mcp_upstream_get_retries (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.retries;
}

/**
 * mcp_upstream_set_retries:
 * @self: an upstream
 * @retries: the new value
 *
 * Sets [property@Upstream:retries].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_retries (McpUpstream *self, guint retries)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));

  g_object_set (self, "retries", retries, NULL);
}

/**
 * mcp_upstream_get_max_connections:
 * @self: an upstream
 *
 * Gets [property@Upstream:max-connections].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
guint
mcp_upstream_get_max_connections (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return mcp_connection_pool_get_max_connections (self->options.pool);
}

/**
 * mcp_upstream_set_max_connections:
 * @self: an upstream
 * @count: the new value
 *
 * Sets [property@Upstream:max-connections].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_max_connections (McpUpstream *self, guint count)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (count > 0);

  g_object_set (self, "max-connections", count, NULL);
}

/**
 * mcp_upstream_get_max_bytes:
 * @self: an upstream
 *
 * Gets [property@Upstream:max-bytes].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
guint
mcp_upstream_get_max_bytes (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->options.max_bytes;
}

/**
 * mcp_upstream_set_max_bytes:
 * @self: an upstream
 * @size: the new value
 *
 * Sets [property@Upstream:max-bytes].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_max_bytes (McpUpstream *self, guint size)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));

  g_object_set (self, "max-bytes", size, NULL);
}

/**
 * mcp_upstream_get_failure_threshold:
 * @self: an upstream
 *
 * Gets [property@Upstream:failure-threshold].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
guint
mcp_upstream_get_failure_threshold (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->failure_threshold;
}

/**
 * mcp_upstream_set_failure_threshold:
 * @self: an upstream
 * @count: the new value
 *
 * Sets [property@Upstream:failure-threshold].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_failure_threshold (McpUpstream *self, guint count)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));

  g_object_set (self, "failure-threshold", count, NULL);
}

/**
 * mcp_upstream_get_recovery_time:
 * @self: an upstream
 *
 * Gets [property@Upstream:recovery-time].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
double
mcp_upstream_get_recovery_time (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), 0);

  return self->recovery_time;
}

/**
 * mcp_upstream_set_recovery_time:
 * @self: an upstream
 * @seconds: the new value
 *
 * Sets [property@Upstream:recovery-time].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_recovery_time (McpUpstream *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (seconds >= 0);

  g_object_set (self, "recovery-time", seconds, NULL);
}

/**
 * mcp_upstream_get_tls_database:
 * @self: an upstream
 *
 * Gets [property@Upstream:tls-database].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
GTlsDatabase *
mcp_upstream_get_tls_database (McpUpstream *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), NULL);

  return mcp_connection_pool_get_tls_database (self->options.pool);
}

/**
 * mcp_upstream_set_tls_database:
 * @self: an upstream
 * @database: (nullable): the new value
 *
 * Sets [property@Upstream:tls-database].
 *
 * Since: 1.2
 */
void
mcp_upstream_set_tls_database (McpUpstream *self, GTlsDatabase *database)
{
  g_return_if_fail (MCP_IS_UPSTREAM (self));
  g_return_if_fail (database == NULL || G_IS_TLS_DATABASE (database));

  g_object_set (self, "tls-database", database, NULL);
}

void
mcp_upstream_set_authorizer (McpUpstream *self, McpHttpAuthorizer *authorizer)
{
  g_set_object (&self->options.authorizer, authorizer);
}

/* Takes @policy. Connections that the old one allowed are not used under the new one. */
static gboolean
replace_policy (McpHostPolicy **location, McpHostPolicy *policy)
{
  if (policy == NULL)
    return FALSE;

  g_clear_pointer (location, mcp_host_policy_unref);
  *location = policy;
  return TRUE;
}

/**
 * mcp_upstream_set_allowed_hosts:
 * @self: an upstream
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
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), FALSE);
  g_return_val_if_fail (hosts != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return replace_policy (&self->options.host_policy, mcp_host_policy_new (hosts, error));
}

/**
 * mcp_upstream_set_allowed_redirects:
 * @self: an upstream
 * @hosts: (array zero-terminated=1): entries as for [method@Upstream.set_allowed_hosts]
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Lists the loopback, private, link-local and reserved addresses to which a redirect to another
 * origin may lead. Any other such address fails with `MCP_ERROR_DENIED`, whatever name resolves to
 * it. By default none is listed. An upstream that has allowed hosts goes by those alone.
 *
 * Returns: `FALSE` if an entry is malformed; then nothing changes
 *
 * Since: 1.2
 */
gboolean
mcp_upstream_set_allowed_redirects (McpUpstream *self, const char *const *hosts, GError **error)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM (self), FALSE);
  g_return_val_if_fail (hosts != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return replace_policy (&self->options.redirect_policy, mcp_host_policy_new_public (hosts, error));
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
  g_return_if_fail (mcp_upstream_call_can_begin (call));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_upstream_send_async);
  g_task_set_check_cancellable (task, FALSE);
  mcp_upstream_run (&self->options, call, task);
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
