/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-history-private.h"
#include "http/server/mcp-http-stream-private.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-random-private.h"

/* A call that is answered this soon, with nothing before the answer, gets plain JSON. */
#define JSON_SECONDS 1.0
#define CONGESTED_BYTES (256 * 1024)
/* A stream remembers this much of what it has sent. Without a connection it collects more: up to
 * the second size of anything, and up to the third of what must not be dropped. */
#define SENT_BYTES (32 * 1024)
#define HISTORY_BYTES (64 * 1024)
#define MAX_UNSENT_BYTES (1024 * 1024)
/* How long, and up to what total, streams that have ended can still be resumed. */
#define RETENTION_SECONDS 120
#define RETENTION_BYTES (32 * 1024 * 1024)
#define RETRY_MILLISECONDS 1000
#define KEEP_ALIVE ":\n\n"

typedef enum
{
  STREAM_UNDECIDED,
  STREAM_EVENTS,
  STREAM_ENDED,
} StreamState;

typedef struct _McpHttpStream McpHttpStream;

struct _McpHttpStreams
{
  const McpHttpSessionOptions *options;
  gboolean stopping;
  GHashTable *exchanges; /* the McpSession of each stateless request */
  GQueue ended;          /* kept for resumption, oldest first */
  gsize ended_bytes;
};

struct _McpHttpStreamGroup
{
  McpHttpStreams *all;
  McpSession *session;
  char *id;
  McpHttpStream *standalone;
  GHashTable *streams; /* number → McpHttpStream that can be resumed */
  guint n_streams;
  void (*released) (gpointer user_data);
  gpointer user_data;
};

/* Referenced by its sink, by its connection and by its group. */
struct _McpHttpStream
{
  McpReplySink sink;
  McpHttpStreams *all; /* valid while there is a connection or a group */
  McpSession *session;
  McpHttpStreamGroup *group;
  McpHttpConnection *connection;
  McpHttpStreamFlags flags;
  gboolean stateless;
  McpHttpGrant *grant;
  char *lacking_scopes; /* those of a feature that the grant does not cover */

  StreamState state;
  gboolean takes_json;
  gboolean takes_events;
  gboolean held_back; /* the session was told of congestion */
  McpTimer timer;     /* the next keep-alive or, once ended, the end of retention */

  guint number;
  McpHttpHistory history;
  guint64 last_written;
  GList ended_link;
};

static void
stream_finalize (gpointer data)
{
  McpHttpStream *self = data;

  mcp_timer_stop (&self->timer);
  mcp_http_history_trim (&self->history, 0, 0);
  g_clear_object (&self->session);
  g_clear_pointer (&self->grant, mcp_http_grant_unref);
  g_free (self->lacking_scopes);
  g_free ((char *) self->sink.caller);
}

static void
stream_unref (McpHttpStream *self)
{
  g_rc_box_release_full (self, stream_finalize);
}

static void
start_timer (McpHttpStream *self, double seconds, McpTimerFunc func)
{
  mcp_timer_start (&self->timer, mcp_server_get_timers (self->all->options->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);
}

static gsize
get_footprint (McpHttpStream *self)
{
  return sizeof *self + self->history.size;
}

/* The group no longer knows the stream. */
static void
disown (McpHttpStream *self)
{
  if (g_steal_pointer (&self->ended_link.data) != NULL)
    {
      g_queue_unlink (&self->all->ended, &self->ended_link);
      self->all->ended_bytes -= get_footprint (self);
      mcp_timer_stop (&self->timer);
    }

  self->group = NULL;
  stream_unref (self);
}

static void
forget (gpointer data)
{
  McpHttpStream *self = data;

  g_hash_table_remove (self->group->streams, GUINT_TO_POINTER (self->number));
}

/* That the end was written does not show that it arrived. */
static void
retain (McpHttpStream *self)
{
  McpHttpStreams *all = self->all;

  all->ended_bytes += get_footprint (self);
  while (all->ended_bytes > RETENTION_BYTES && all->ended.length > 0)
    forget (all->ended.head->data);

  self->ended_link.data = self;
  g_queue_push_tail_link (&all->ended, &self->ended_link);
  start_timer (self, RETENTION_SECONDS, forget);
}

static void begin_events (McpHttpStream *self);
static void disconnect (McpHttpStream *self);
static void on_quiet (gpointer data);

/* A call has a deadline of its own, and its answer is owed whatever becomes of the token. */
static double
get_time_left (McpHttpStream *self)
{
  return self->flags & MCP_HTTP_STREAM_ENDLESS
             ? mcp_http_grant_get_time_left (mcp_http_connection_get_grant (self->connection))
             : G_MAXDOUBLE;
}

static void
await_quiet (McpHttpStream *self)
{
  start_timer (self, CLAMP (get_time_left (self), 0, self->all->options->keep_alive_interval),
               on_quiet);
}

/* Either is an orderly end, after which a client comes back and is asked for a new token. */
static void
expire (McpHttpStream *self)
{
  if (self->stateless)
    mcp_session_drain (self->session);
  else
    disconnect (self);
}

static void
on_quiet (gpointer data)
{
  McpHttpStream *self = data;

  if (get_time_left (self) <= 0)
    {
      expire (self);
      return;
    }

  if (self->state == STREAM_UNDECIDED)
    begin_events (self);
  else if (mcp_http_connection_get_backlog (self->connection) == 0)
    mcp_http_response_write (self->connection, KEEP_ALIVE, strlen (KEEP_ALIVE));
  await_quiet (self);
}

/* An event without a message gives the client an id to resume from. */
static void
begin_response (McpHttpStream *self, guint64 position)
{
  g_autofree char *priming = NULL;

  if (self->group != NULL &&
      mcp_revision_has (mcp_session_get_revision (self->session), MCP_HAS_PRIMING_EVENT))
    priming = g_strdup_printf ("id: %u-%" G_GUINT64_FORMAT "\nretry: %d\ndata: \n\n", self->number,
                               position, RETRY_MILLISECONDS);
  else
    priming = g_strdup (KEEP_ALIVE);

  mcp_http_response_begin_events (self->connection);
  mcp_http_response_write (self->connection, priming, strlen (priming));
  if (self->state != STREAM_ENDED)
    await_quiet (self);
}

static void
begin_events (McpHttpStream *self)
{
  self->state = STREAM_EVENTS;
  begin_response (self, 0);
}

static void
send_event (McpHttpStream *self, const char *json, gsize length)
{
  g_autoptr (GString) event = g_string_sized_new (length + 64);

  if (self->group != NULL)
    g_string_append_printf (event, "id: %u-%" G_GUINT64_FORMAT "\n", self->number,
                            self->history.last + 1);
  MCP_JSON_APPEND (event, "event: message\ndata: ");
  mcp_json_append (event, json, length);
  MCP_JSON_APPEND (event, "\n\n");

  if (self->connection != NULL)
    {
      mcp_http_response_write (self->connection, event->str, event->len);
      self->last_written = self->history.last + 1;
    }

  mcp_http_history_trim (&self->history, self->connection != NULL ? SENT_BYTES : MAX_UNSENT_BYTES,
                         1);
  if (self->group != NULL)
    mcp_http_history_push (&self->history, g_steal_pointer (&event));
}

static void
end (McpHttpStream *self)
{
  gboolean had_events = self->state == STREAM_EVENTS;

  self->state = STREAM_ENDED;
  mcp_timer_stop (&self->timer);

  if (had_events && self->connection != NULL)
    mcp_http_response_end (self->connection);
  if (self->group == NULL)
    return;

  /* The standalone stream ends only with its session. */
  self->group->released (self->group->user_data);
  if (self == self->group->standalone)
    return;
  if (had_events)
    retain (self);
  else
    forget (self);
}

static SoupStatus
get_status (McpHttpStream *self, McpMessageKind kind, int code)
{
  if (kind != MCP_MESSAGE_ERROR)
    return SOUP_STATUS_OK;
  if (self->lacking_scopes != NULL)
    return SOUP_STATUS_FORBIDDEN;
  if (!(self->flags & MCP_HTTP_STREAM_EXPECTS_ANSWER))
    return SOUP_STATUS_BAD_REQUEST;
  if (!self->stateless)
    return SOUP_STATUS_OK;

  switch (code)
    {
    case MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND:
      return SOUP_STATUS_NOT_FOUND;
    case MCP_PROTOCOL_ERROR_INVALID_REQUEST:
    case MCP_PROTOCOL_ERROR_HEADER_MISMATCH:
    case MCP_PROTOCOL_ERROR_MISSING_CAPABILITY:
    case MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION:
      return SOUP_STATUS_BAD_REQUEST;
    default:
      return SOUP_STATUS_OK;
    }
}

static void
stream_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  McpHttpStream *self = (McpHttpStream *) sink;
  gboolean is_answer = kind == MCP_MESSAGE_RESULT || kind == MCP_MESSAGE_ERROR;
  SoupStatus status = get_status (self, kind, code);

  if (self->state == STREAM_UNDECIDED && self->connection != NULL)
    {
      if (kind == MCP_MESSAGE_RESULT && (self->flags & MCP_HTTP_STREAM_OPENS_SESSION) &&
          self->group != NULL)
        mcp_http_response_add_header (self->connection, MCP_HTTP_SESSION_HEADER, self->group->id);

      if (status == SOUP_STATUS_FORBIDDEN)
        mcp_http_add_challenge (self->all->options->oauth, self->connection, "insufficient_scope",
                                self->lacking_scopes);

      if (is_answer && (self->takes_json || status != SOUP_STATUS_OK))
        mcp_http_respond (self->connection, status, json, length);
      else if (self->takes_events)
        begin_events (self);
    }

  /* A question that cannot go with its call may still reach the client on the other stream. */
  if (self->state == STREAM_EVENTS)
    send_event (self, json, length);
  else if (kind == MCP_MESSAGE_REQUEST && self->group != NULL)
    send_event (self->group->standalone, json, length);

  if (is_answer && self->state != STREAM_ENDED)
    end (self);
}

static gboolean
stream_is_congested (McpReplySink *sink)
{
  McpHttpStream *self = (McpHttpStream *) sink;
  gboolean congested;

  if (self->connection != NULL)
    congested = mcp_http_connection_get_backlog (self->connection) > CONGESTED_BYTES;
  else
    congested = self->number == 0 ||
                (self->history.size > HISTORY_BYTES && self->history.last > self->last_written);

  self->held_back |= congested;
  return congested;
}

static void
stream_finished (McpReplySink *sink)
{
  McpHttpStream *self = (McpHttpStream *) sink;

  /* A request that was cancelled gets a stream with nothing in it. */
  if (self->state == STREAM_UNDECIDED && self->connection != NULL)
    {
      if ((self->flags & MCP_HTTP_STREAM_EXPECTS_ANSWER) && self->takes_events)
        {
          mcp_http_response_begin_events (self->connection);
          mcp_http_response_end (self->connection);
        }
      else
        mcp_http_respond (self->connection, SOUP_STATUS_ACCEPTED, NULL, 0);
    }

  if (self->state != STREAM_ENDED)
    end (self);
  stream_unref (self);
}

static gboolean
stream_check (McpReplySink *sink, McpFeature *feature, const McpJson *params, GError **error)
{
  McpHttpStream *self = (McpHttpStream *) sink;

  if (!mcp_scopes_cover (sink->scopes, feature->scopes))
    {
      g_free (self->lacking_scopes);
      self->lacking_scopes = g_strdup (feature->scopes);
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_REQUEST,
                   "This needs a token with the scopes: %s", feature->scopes);
      return FALSE;
    }

  return !self->stateless || !MCP_IS_TOOL (feature) ||
         mcp_http_check_param_headers (self->connection, MCP_TOOL (feature),
                                       mcp_json_get (params, "arguments"), error);
}

static gboolean
stream_reserve (McpReplySink *sink, gsize length, GError **error)
{
  McpHttpStream *self = (McpHttpStream *) sink;

  return self->connection == NULL || mcp_http_connection_reserve (self->connection, length, error);
}

static void
on_flushed (gpointer data)
{
  McpHttpStream *self = data;

  if (!self->held_back)
    return;

  self->held_back = FALSE;
  mcp_session_resume (self->session);
}

static void
on_released (gpointer data)
{
  McpHttpStream *self = data;

  self->connection = NULL;
  if (self->state != STREAM_ENDED)
    mcp_timer_stop (&self->timer);
  if (self->group != NULL)
    self->group->released (self->group->user_data);

  /* What the connection had yet to send is gone, and must hold up the session no longer. */
  on_flushed (self);

  /* Only in the stateless era does a disconnect cancel. */
  if (self->stateless)
    {
      g_hash_table_remove (self->all->exchanges, self->session);
      mcp_session_abort (self->session);
    }

  stream_unref (self);
}

/* Ends the response, if there is one, but not the stream. */
static void
disconnect (McpHttpStream *self)
{
  if (self->connection == NULL)
    return;

  if (mcp_http_connection_is_serving (self->connection))
    mcp_http_response_end (self->connection);
  mcp_http_connection_observe (self->connection, NULL, NULL);
  on_released (self);
}

static void
attach (McpHttpStream *self, McpHttpConnection *connection)
{
  static const McpHttpObserver observer = { on_flushed, on_released };

  mcp_http_connection_observe (connection, &observer, g_rc_box_acquire (self));

  /* The client may be back before we have seen its old connection end. */
  disconnect (self);
  self->connection = connection;
}

static McpHttpStream *
stream_new (McpHttpStreams *all, McpHttpStreamGroup *group, const char *caller)
{
  static const McpReplySinkFuncs funcs = {
    stream_send, stream_is_congested, stream_finished, stream_check, stream_reserve,
  };
  McpHttpStream *self = g_rc_box_new0 (McpHttpStream);

  self->sink = (McpReplySink){ .funcs = &funcs, .holds = 1, .caller = g_strdup (caller) };
  self->all = all;
  self->group = group;
  self->stateless = group == NULL;

  if (group != NULL)
    {
      self->number = group->n_streams++;
      g_hash_table_insert (group->streams, GUINT_TO_POINTER (self->number),
                           g_rc_box_acquire (self));
    }
  return self;
}

void
mcp_http_streams_serve (McpHttpStreams *all,
                        McpHttpStreamGroup *group,
                        McpHttpConnection *connection,
                        McpJsonDocument *document,
                        McpHttpStreamFlags flags)
{
  McpHttpGrant *grant = mcp_http_connection_get_grant (connection);
  McpHttpStream *self = stream_new (all, group, mcp_http_grant_get_caller (grant));

  self->flags = flags;
  self->grant = grant != NULL ? mcp_http_grant_ref (grant) : NULL;
  self->sink.scopes = mcp_http_grant_get_scopes (self->grant);
  self->takes_json = mcp_http_accepts (connection, "application/json");
  self->takes_events = mcp_http_accepts (connection, "text/event-stream");
  self->session = group != NULL ? g_object_ref (group->session)
                                : mcp_server_open_session (all->options->server, NULL);
  if (self->stateless)
    g_hash_table_add (all->exchanges, self->session);

  attach (self, connection);
  mcp_session_receive (self->session, document, &self->sink);

  if (self->state == STREAM_UNDECIDED && self->takes_events && self->connection != NULL)
    start_timer (self, MIN (JSON_SECONDS, all->options->keep_alive_interval), on_quiet);
  if (self->stateless && all->stopping)
    mcp_session_drain (self->session);
  mcp_reply_sink_release (&self->sink);
}

McpHttpStreams *
mcp_http_streams_new (const McpHttpSessionOptions *options)
{
  McpHttpStreams *self = g_new0 (McpHttpStreams, 1);

  self->options = options;
  self->exchanges = g_hash_table_new (NULL, NULL);
  return self;
}

void
mcp_http_streams_free (McpHttpStreams *self)
{
  g_hash_table_unref (self->exchanges);
  g_free (self);
}

void
mcp_http_streams_stop (McpHttpStreams *self)
{
  self->stopping = TRUE;
}

void
mcp_http_streams_collect_sessions (McpHttpStreams *self, GPtrArray *sessions)
{
  GHashTableIter iter;
  gpointer session;

  g_hash_table_iter_init (&iter, self->exchanges);
  while (g_hash_table_iter_next (&iter, &session, NULL))
    g_ptr_array_add (sessions, g_object_ref (session));
}

/* Groups */

McpHttpStreamGroup *
mcp_http_stream_group_new (McpHttpStreams *streams,
                           const char *caller,
                           void (*released) (gpointer user_data),
                           gpointer user_data)
{
  McpHttpStreamGroup *self = g_new0 (McpHttpStreamGroup, 1);
  McpHttpStream *standalone;

  self->all = streams;
  self->id = mcp_random_token ();
  self->streams = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) disown);
  self->released = released;
  self->user_data = user_data;

  standalone = stream_new (streams, self, caller);
  standalone->state = STREAM_EVENTS;
  standalone->flags = MCP_HTTP_STREAM_ENDLESS;
  standalone->session = mcp_server_open_session (streams->options->server, &standalone->sink);
  self->session = g_object_ref (standalone->session);
  self->standalone = standalone;
  mcp_reply_sink_release (&standalone->sink);
  return self;
}

void
mcp_http_stream_group_free (McpHttpStreamGroup *self)
{
  g_hash_table_unref (self->streams);
  g_object_unref (self->session);
  g_free (self->id);
  g_free (self);
}

const char *
mcp_http_stream_group_get_id (McpHttpStreamGroup *self)
{
  return self->id;
}

McpSession *
mcp_http_stream_group_get_session (McpHttpStreamGroup *self)
{
  return self->session;
}

static McpHttpStream *
find_event (McpHttpStreamGroup *group, const char *id, guint64 *position)
{
  g_auto (GStrv) parts = g_strsplit (id, "-", 2);
  McpHttpStream *self;
  guint64 number;

  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_unsigned (parts[0], 10, 0, G_MAXUINT, &number, NULL))
    return NULL;

  self = g_hash_table_lookup (group->streams, GUINT_TO_POINTER (number));
  if (self == NULL || self->state == STREAM_UNDECIDED ||
      !g_ascii_string_to_unsigned (parts[1], 10, 0, self->history.last, position, NULL))
    return NULL;
  return self;
}

void
mcp_http_stream_group_resume (McpHttpStreamGroup *group,
                              McpHttpConnection *connection,
                              const char *last_event_id)
{
  McpHttpStream *self = group->standalone;
  guint64 position = self->last_written;

  if (last_event_id != NULL && (self = find_event (group, last_event_id, &position)) == NULL)
    {
      mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                       "Last-Event-ID names no stream that can still be resumed");
      return;
    }

  if (self == group->standalone && group->all->stopping)
    {
      mcp_http_refuse (connection, SOUP_STATUS_SERVICE_UNAVAILABLE, "The server is stopping");
      return;
    }

  /* The status that tells an event stream's client not to come back. */
  if (self->state == STREAM_ENDED && position == self->history.last)
    {
      mcp_http_respond (connection, SOUP_STATUS_NO_CONTENT, NULL, 0);
      return;
    }

  attach (self, connection);
  begin_response (self, position);
  for (GList *link = mcp_http_history_after (&self->history, position); link; link = link->next)
    mcp_http_response_write (connection, ((GString *) link->data)->str,
                             ((GString *) link->data)->len);
  self->last_written = self->history.last;

  if (self->state == STREAM_ENDED)
    mcp_http_response_end (connection);
}

gboolean
mcp_http_stream_group_has_listener (McpHttpStreamGroup *self)
{
  return self->standalone->connection != NULL;
}

void
mcp_http_stream_group_drop_listener (McpHttpStreamGroup *self)
{
  disconnect (self->standalone);
}
