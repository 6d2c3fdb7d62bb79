/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-claim-private.h"

#include "protocol/mcp-result-private.h"
#include "runtime/mcp-error.h"
#include "server/mcp-text-map-private.h"

#include <glib/gi18n-lib.h>

/* A record has the "digest" of the call. While the call runs, its process is the holder. Afterwards
 * it has the "result", or, if the call was cut off, neither.
 *
 * The record is written when the call's turn has come, so one that only waited leaves none. And the
 * answer is held back until the record has it, so one that was sent is never forgotten. */

/* How often a repeat looks at a call that runs in another process. */
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct _McpClaims
{
  McpStoreQueue *store;
  McpServices *services;
  GHashTable *granted; /* store key → the claim that stands in for it in this process */
};

typedef enum
{
  STATE_LOOKING,
  STATE_GRANTED,
  STATE_RECORDING,
  STATE_RECORDED,
  STATE_SETTLED,
} State;

typedef struct _Outcome Outcome;

struct _McpClaim
{
  McpClaims *all;
  const McpClaimFuncs *funcs;
  gpointer holder;
  State state;
  char *key;
  char *digest; /* as JSON */
  gint64 lifetime;

  /* What the last attempt found. */
  gboolean is_new;
  gboolean has_written;
  McpHolder key_holder;

  GQueue repeats;
  McpClaim *first; /* among whose repeats this one waits */
  GList link;
  McpTimer poll;
  Outcome *outcome; /* on its way to the store */
};

/* It may outlive its claim, and must not keep the server alive. */
struct _Outcome
{
  McpClaims *all;
  McpClaim *claim;
  McpEffect effect;
  char *result;
};

static void attempt (gpointer data);
static Outcome *push_outcome (McpClaims *all, const char *key, McpEffect effect, char *result);

McpClaims *
mcp_claims_new (McpStoreQueue *store, McpServices *services)
{
  McpClaims *self = g_new (McpClaims, 1);

  *self = (McpClaims){ store, services, g_hash_table_new (g_str_hash, g_str_equal) };

  return self;
}

void
mcp_claims_free (McpClaims *self)
{
  g_hash_table_unref (self->granted);
  g_free (self);
}

McpClaim *
mcp_claim_new (McpClaims *all,
               const McpInvocation *call,
               double timeout,
               const McpClaimFuncs *funcs,
               gpointer holder)
{
  const McpServerPolicy *policy = &all->services->policy;
  g_autofree char *digest = mcp_invocation_dup_digest (call);
  McpClaim *self = g_new (McpClaim, 1);

  *self = (McpClaim){ all, funcs, holder, STATE_LOOKING };
  self->key = mcp_store_make_key ("key", call->caller, call->name, call->idempotency_key);
  self->digest = g_strdup_printf ("\"%s\"", digest);
  self->lifetime = mcp_seconds_to_span (MAX (timeout, policy->task_timeout) + policy->retention);
  self->link.data = self;
  attempt (self);

  return self;
}

void
mcp_claim_free (McpClaim *self)
{
  g_free (self->key);
  g_free (self->digest);
  g_free (self);
}

static void
stop_waiting (McpClaim *self)
{
  mcp_timer_stop (&self->poll);
  if (self->first != NULL)
    g_queue_unlink (&g_steal_pointer (&self->first)->repeats, &self->link);
}

/* The jobs of one key run in order, so the repeats find the outcome. */
static void
make_way (McpClaim *self)
{
  McpClaim *repeat;

  g_hash_table_remove (self->all->granted, self->key);
  while ((repeat = g_queue_peek_head (&self->repeats)) != NULL)
    {
      stop_waiting (repeat);
      attempt (repeat);
    }
}

static McpStoreAction
attempt_edit (GTree *members, McpRecord *record, gpointer data)
{
  McpClaim *self = data;

  self->key_holder = record->holder;
  self->is_new = record->value == NULL;
  self->has_written = self->is_new && self->state == STATE_RECORDING;
  if (!self->has_written)
    return MCP_STORE_KEEP;

  mcp_text_map_set (members, "digest", self->digest);
  record->holder = MCP_HOLDER_SELF;
  record->expires = g_get_real_time () + self->lifetime;

  return MCP_STORE_WRITE;
}

static void
refuse (McpClaim *self, McpError code, const char *message)
{
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, code, message);

  self->funcs->refused (self->holder, error, code == MCP_ERROR_FAILED);
}

/* Through an McpResult, because the repeat may speak another revision. */
static void
replay (McpClaim *self, const char *text)
{
  g_autoptr (McpJsonDocument) document = text != NULL ? mcp_json_document_parse_own (text) : NULL;
  g_autoptr (McpResult) result = NULL;

  if (document != NULL)
    result = mcp_result_new_from_value (document, mcp_json_document_get_root (document), NULL);

  if (result != NULL)
    self->funcs->replayed (self->holder, result);
  else
    refuse (self, MCP_ERROR_FAILED,
            "An earlier call with this idempotency key started, but its outcome is unknown, so it "
            "was not run again. Check whether it took effect, and if not, use a new key.");
}

static void
follow_first_call (McpClaim *self, GTree *members)
{
  McpClaim *first = g_hash_table_lookup (self->all->granted, self->key);
  const char *result = g_tree_lookup (members, "result");
  gboolean has_ended = self->key_holder == MCP_HOLDER_NOBODY || self->key_holder == MCP_HOLDER_DEAD;

  if (!self->is_new && g_strcmp0 (g_tree_lookup (members, "digest"), self->digest) != 0)
    {
      refuse (self, MCP_ERROR_INVALID_ARGUMENTS,
              "This idempotency key was used with other arguments. Use a new key for a new call.");
    }
  else if (!self->is_new && (result != NULL || has_ended))
    {
      replay (self, result);
    }
  else if (first != NULL)
    {
      self->first = first;
      g_queue_push_tail_link (&first->repeats, &self->link);
    }
  else
    {
      mcp_timer_start (&self->poll, self->all->services->timers,
                       g_get_monotonic_time () + POLL_INTERVAL, attempt, self);
    }
}

static void
attempt_done (const char *key, GTree *members, const GError *error, gpointer data)
{
  McpClaim *self = data;

  if (self->state == STATE_SETTLED)
    {
      if (error == NULL && self->has_written)
        push_outcome (self->all, key, MCP_EFFECT_NONE, NULL);
    }
  else if (error != NULL)
    {
      self->funcs->refused (self->holder, error, FALSE);
    }
  else if (self->has_written)
    {
      self->state = STATE_RECORDED;
      self->funcs->changed (self->holder, MCP_CLAIM_RECORDED);
    }
  else if (self->is_new && !g_hash_table_contains (self->all->granted, key))
    {
      self->state = STATE_GRANTED;
      g_hash_table_insert (self->all->granted, self->key, self);
      self->funcs->changed (self->holder, MCP_CLAIM_GRANTED);
    }
  else
    {
      if (self->state == STATE_RECORDING)
        {
          self->state = STATE_LOOKING;
          self->funcs->changed (self->holder, MCP_CLAIM_LOST);
          make_way (self);
        }

      follow_first_call (self, members);
    }
}

static void
attempt_free (gpointer data)
{
  g_object_unref (((McpClaim *) data)->holder);
}

static void
attempt (gpointer data)
{
  static const McpStoreJobFuncs funcs = { attempt_edit, attempt_done, attempt_free };
  McpClaim *self = data;

  g_object_ref (self->holder);
  mcp_store_queue_push (self->all->store, self->key, MCP_STORE_RETRY_NEVER, &funcs, self);
}

gboolean
mcp_claim_record (McpClaim *self)
{
  if (self->state == STATE_RECORDED)
    return TRUE;

  self->state = STATE_RECORDING;
  attempt (self);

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

  mcp_text_map_set (members, "result", self->result);
  record->holder = MCP_HOLDER_NOBODY;
  record->expires =
      g_get_real_time () + mcp_seconds_to_span (self->all->services->policy.retention);

  return MCP_STORE_WRITE;
}

static McpClaim *
outcome_detach (Outcome *self)
{
  if (self->claim != NULL)
    self->claim->outcome = NULL;

  return g_steal_pointer (&self->claim);
}

static void
outcome_done (const char *key, GTree *members, const GError *error, gpointer data)
{
  Outcome *self = data;
  McpClaim *claim = outcome_detach (self);

  if (error != NULL)
    g_message (_ ("Cannot store the outcome for an idempotency key: %s"), error->message);
  if (error != NULL && self->result != NULL)
    push_outcome (self->all, key, MCP_EFFECT_UNKNOWN, NULL);

  /* Even if it is not stored: the call did what it did, and its sender should know. */
  if (claim != NULL)
    claim->funcs->changed (claim->holder, MCP_CLAIM_STORED);
}

static void
outcome_free (gpointer data)
{
  Outcome *self = data;

  outcome_detach (self);
  g_free (self->result);
  g_free (self);
}

/* Takes @result. That may never fit, and outcome_done() falls back on going without it. */
static Outcome *
push_outcome (McpClaims *all, const char *key, McpEffect effect, char *result)
{
  static const McpStoreJobFuncs funcs = { outcome_edit, outcome_done, outcome_free };
  Outcome *self = g_new (Outcome, 1);

  *self = (Outcome){ all, NULL, effect };
  self->result = result;
  mcp_store_queue_push (all->store, key,
                        result != NULL ? MCP_STORE_RETRY_WHILE_AWAY : MCP_STORE_RETRY_ALWAYS,
                        &funcs, self);

  return self;
}

gboolean
mcp_claim_settle (McpClaim *self, McpEffect effect, const McpReply *reply)
{
  State before = self->state;

  self->state = STATE_SETTLED;
  stop_waiting (self);

  if (before == STATE_RECORDED)
    {
      gboolean has_result = effect == MCP_EFFECT_KNOWN && reply->text != NULL;

      self->outcome = push_outcome (self->all, self->key, effect,
                                    has_result ? mcp_reply_dup_result (reply) : NULL);
      self->outcome->claim = self;
    }

  if (before != STATE_LOOKING && before != STATE_SETTLED)
    make_way (self);

  return before == STATE_RECORDED;
}

void
mcp_claim_abandon (McpClaim *self)
{
  if (self->outcome != NULL)
    outcome_detach (self->outcome);
}
