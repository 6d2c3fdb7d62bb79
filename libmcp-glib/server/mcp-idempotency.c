/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-idempotency-private.h"

#include <glib/gi18n-lib.h>

#include "protocol/mcp-result-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"

/* A record has the "digest" of the call. While the call runs, its process is the holder. Afterwards
 * it has the "result", or, if the call was cut off, neither.
 *
 * The record is written when the call's turn has come, so one that only waited leaves none. And the
 * answer is held back until the record has it, so one that was sent is never forgotten. */

#define MAX_KEY_LENGTH 255
/* How often a repeat looks at a call that runs in another process. */
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct _McpClaim
{
  char *key;
  gboolean is_recorded;
  GQueue repeats;
};

typedef struct
{
  McpRequest *request;
  char *digest; /* as JSON */
  gint64 lifetime;
  gboolean is_starting; /* else it only looks */
  gboolean is_new;
  McpHolder holder;
} Attempt;

typedef struct
{
  McpRequest *waiting; /* with its answer, or NULL */
  McpEffect effect;
  char *result;
  gint64 lifetime;
} Outcome;

static void push_outcome (McpServer *server, const char *key, Outcome outcome);

gboolean
mcp_idempotency_read_key (McpRequest *request, GError **error)
{
  const McpJson *key =
      request->parent == NULL ? mcp_json_get (request->meta, MCP_META_IDEMPOTENCY_KEY) : NULL;

  if (key == NULL && mcp_tool_get_idempotency (MCP_TOOL (request->feature)))
    key = mcp_json_get (request->arguments, MCP_TOOL_IDEMPOTENCY_ARGUMENT);
  if (key == NULL || key->kind == MCP_JSON_NULL || request->server->is_delegate)
    return TRUE;

  if (mcp_json_as_string (key) == NULL || key->length == 0 || key->length > MAX_KEY_LENGTH)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "An idempotency key is a string of 1 to %d bytes", MAX_KEY_LENGTH);
      return FALSE;
    }

  request->idempotency_key = g_strdup (key->string);
  return TRUE;
}

static McpStoreAction
attempt_edit (GTree *members, McpRecord *record, gpointer data)
{
  Attempt *self = data;

  self->holder = record->holder;
  self->is_new = record->value == NULL;
  if (!self->is_new || !self->is_starting)
    return MCP_STORE_KEEP;

  mcp_members_set (members, "digest", self->digest);
  record->holder = MCP_HOLDER_SELF;
  record->expires = g_get_real_time () + self->lifetime;
  return MCP_STORE_WRITE;
}

static void
refuse (McpRequest *request, McpError code, const char *message)
{
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, code, message);

  mcp_request_fail (request, error);
}

static void
refuse_unknown (McpRequest *request)
{
  g_autoptr (JsonNode) unknown = json_node_init_string (json_node_alloc (), "unknown");

  mcp_request_set_failure_detail (request, "outcome", unknown);
  refuse (request, MCP_ERROR_FAILED,
          "An earlier call with this idempotency key started, but its outcome is unknown, so it "
          "was not run again. Check whether it took effect, and if not, use a new key.");
}

/* Through an McpResult, because the repeat may speak another revision. */
static void
replay (McpRequest *request, const char *text)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse_own (text);
  g_autoptr (McpResult) result = NULL;
  McpReply reply;

  if (document != NULL)
    result = mcp_result_new_from_value (document, mcp_json_document_get_root (document), NULL);
  if (result == NULL)
    {
      refuse_unknown (request);
      return;
    }

  mcp_reply_begin (&reply, request, mcp_server_take_buffer (request->server));
  mcp_reply_set_result (&reply, request, result);
  mcp_request_succeed (request, &reply);
}

/* Stands in for the key in this process, until the call has ended. */
static void
take_claim (McpRequest *request, const char *key)
{
  request->claim = g_new0 (McpClaim, 1);
  request->claim->key = g_strdup (key);
  g_hash_table_replace (request->server->claims, request->claim->key, request->claim);
}

static void
drop_claim (McpRequest *request)
{
  g_autofree McpClaim *claim = g_steal_pointer (&request->claim);
  g_autofree char *key = claim->key;
  McpRequest *repeat;

  g_hash_table_remove (request->server->claims, key);

  /* The jobs of one key run in order, so these find the outcome. */
  while ((repeat = g_queue_peek_head (&claim->repeats)) != NULL)
    {
      mcp_request_leave_queue (repeat);
      mcp_idempotency_claim (repeat);
    }
}

static void
follow_first_call (Attempt *self, const char *key, GTree *members)
{
  McpRequest *request = self->request;
  McpClaim *claim = g_hash_table_lookup (request->server->claims, key);

  if (!self->is_new && g_strcmp0 (g_tree_lookup (members, "digest"), self->digest) != 0)
    refuse (request, MCP_ERROR_INVALID_ARGUMENTS,
            "This idempotency key was used with other arguments. Use a new key for a new call.");
  else if (g_tree_lookup (members, "result") != NULL)
    replay (request, g_tree_lookup (members, "result"));
  else if (!self->is_new && (self->holder == MCP_HOLDER_NOBODY || self->holder == MCP_HOLDER_DEAD))
    refuse_unknown (request);
  else if (claim != NULL)
    mcp_request_join_queue (request, &claim->repeats);
  else
    mcp_timer_start (&request->retry, request->server->timers,
                     g_get_monotonic_time () + POLL_INTERVAL, (McpTimerFunc) mcp_idempotency_claim,
                     request);
}

static void
attempt_done (McpServer *server,
              const char *key,
              GTree *members,
              const GError *error,
              gpointer data)
{
  Attempt *self = data;
  McpRequest *request = self->request;

  if (mcp_request_get_state (request) == MCP_REQUEST_DONE)
    {
      if (error == NULL && self->is_new && self->is_starting)
        push_outcome (server, key, (Outcome){ .effect = MCP_EFFECT_NONE });
    }
  else if (error != NULL)
    {
      mcp_request_fail (request, error);
    }
  else if (self->is_new && self->is_starting)
    {
      request->claim->is_recorded = TRUE;
      mcp_request_start (request);
    }
  else if (self->is_new && !g_hash_table_contains (server->claims, key))
    {
      take_claim (request, key);
      mcp_request_admit (request);
    }
  else
    {
      /* Another process took the key while the call waited for its turn. */
      if (self->is_starting)
        {
          mcp_request_release_slot (request);
          drop_claim (request);
        }
      follow_first_call (self, key, members);
    }
}

static void
attempt_free (gpointer data)
{
  Attempt *self = data;

  g_object_unref (self->request);
  g_free (self->digest);
  g_free (self);
}

static void
push_attempt (McpRequest *request, gboolean is_starting)
{
  static const McpStoreJobFuncs funcs = { attempt_edit, attempt_done, attempt_free };
  const McpServerPolicy *policy = &request->server->policy;
  g_autofree char *key =
      mcp_store_make_key ("key", request->caller, request->name, request->idempotency_key);
  g_autofree char *digest = mcp_request_digest (request);
  Attempt *attempt = g_new0 (Attempt, 1);

  attempt->request = g_object_ref (request);
  attempt->is_starting = is_starting;
  attempt->digest = g_strdup_printf ("\"%s\"", digest);
  attempt->lifetime =
      mcp_seconds_to_span (MAX (request->timeout, policy->task_timeout) + policy->retention);
  mcp_store_queue_push (request->server->store, key, &funcs, attempt);
}

void
mcp_idempotency_claim (McpRequest *request)
{
  push_attempt (request, FALSE);
}

gboolean
mcp_idempotency_may_start (McpRequest *request)
{
  if (request->claim == NULL || request->claim->is_recorded)
    return TRUE;

  push_attempt (request, TRUE);
  return FALSE;
}

static McpStoreAction
outcome_edit (GTree *members, McpRecord *record, gpointer data)
{
  Outcome *self = data;

  if (record->holder != MCP_HOLDER_SELF)
    return MCP_STORE_KEEP;
  if (self->effect == MCP_EFFECT_NONE)
    return MCP_STORE_DELETE;

  mcp_members_set (members, "result", self->result);
  record->holder = MCP_HOLDER_NOBODY;
  record->expires = g_get_real_time () + self->lifetime;
  return MCP_STORE_WRITE;
}

static void
outcome_done (McpServer *server,
              const char *key,
              GTree *members,
              const GError *error,
              gpointer data)
{
  Outcome *self = data;
  g_autoptr (McpRequest) waiting = g_steal_pointer (&self->waiting);

  if (error != NULL)
    g_message (_ ("Cannot store the outcome for an idempotency key: %s"), error->message);
  if (error != NULL && self->result != NULL)
    push_outcome (server, key, (Outcome){ .effect = MCP_EFFECT_UNKNOWN });

  /* Even if it is not stored: the call did what it did, and its sender should know. */
  if (waiting != NULL)
    mcp_request_release_answer (waiting);
}

static void
outcome_free (gpointer data)
{
  g_free (((Outcome *) data)->result);
  g_free (data);
}

/* Takes what @outcome points to. */
static void
push_outcome (McpServer *server, const char *key, Outcome outcome)
{
  static const McpStoreJobFuncs funcs = { outcome_edit, outcome_done, outcome_free };
  Outcome *self = g_memdup2 (&outcome, sizeof outcome);

  self->lifetime = mcp_seconds_to_span (server->policy.retention);

  /* A result may never fit, and outcome_done() falls back on going without it. */
  if (self->result != NULL)
    mcp_store_queue_push (server->store, key, &funcs, self);
  else
    mcp_store_queue_insist (server->store, key, &funcs, self);
}

static char *
dup_result (const McpReply *reply)
{
  GString *result = g_string_new (reply->text->str + reply->result_offset);

  if (reply->meta != NULL)
    g_string_append_printf (result, ",\"_meta\":{%s}", reply->meta);
  return g_string_free (g_string_append_c (result, '}'), FALSE);
}

gboolean
mcp_idempotency_settle (McpRequest *request, McpEffect effect, const McpReply *reply)
{
  gboolean is_recorded = request->claim->is_recorded;
  Outcome outcome = { .effect = effect };

  if (is_recorded)
    {
      outcome.waiting = g_object_ref (request);
      if (effect == MCP_EFFECT_KNOWN && reply->text != NULL)
        outcome.result = dup_result (reply);
      push_outcome (request->server, request->claim->key, outcome);
    }

  drop_claim (request);
  return is_recorded;
}
