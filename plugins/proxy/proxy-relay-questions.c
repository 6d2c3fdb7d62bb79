/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The upstream's questions. Our client is asked by replay, which runs the handler again; the call
 * upstream stays pending meanwhile, and the state of the round says which one it is. */

#include "config.h"

#include "proxy-relay.h"

#define SAVED_ID "proxy-call"
/* A client of the stateless era may never come back. The oldest make room before McpClient, which
 * takes 1,024 open questions, would refuse a new one. */
#define MAX_PARKED 1000

typedef struct
{
  McpInquiry *inquiry;
  char *key;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  g_object_unref (question->inquiry);
  g_free (question->key);
  g_free (question);
}

static void
drop_oldest_parked (Proxy *proxy)
{
  relay_abandon (proxy->parked.head->data);
}

void
relay_drop_parked (Proxy *proxy)
{
  while (proxy->parked.head != NULL)
    drop_oldest_parked (proxy);
}

static void
park (Relay *self)
{
  g_autoptr (JsonNode) id = json_node_init_string (json_node_alloc (), self->id);
  Proxy *proxy = self->route->proxy;
  double patience;
  Relay *oldest;

  self->parked_time = g_get_monotonic_time ();
  g_object_get (mcp_plugin_get_server (proxy->plugin), "input-timeout", &patience, NULL);

  while ((oldest = g_queue_peek_head (&proxy->parked)) != NULL &&
         (proxy->parked.length >= MAX_PARKED ||
          self->parked_time - oldest->parked_time > patience * G_USEC_PER_SEC))
    drop_oldest_parked (proxy);

  mcp_request_save (self->request, SAVED_ID, id);
  relay_move (self, &proxy->parked);
}

/* Returns FALSE, with @error, if our client has yet to be asked. */
static gboolean
settle (Relay *self, Question *question, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (JsonNode) answer = NULL;

  if (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (question->inquiry)))
    return TRUE;

  answer = mcp_request_ask (self->request, question->key,
                            mcp_inquiry_get_question (question->inquiry), &failure);

  if (g_error_matches (failure, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED))
    {
      if (*error == NULL)
        *error = g_steal_pointer (&failure);
      return FALSE;
    }

  if (answer != NULL)
    mcp_inquiry_answer (question->inquiry, answer);
  else
    mcp_inquiry_fail (question->inquiry, failure->message);

  return TRUE;
}

static gboolean
ask_all (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (GError) unanswered = NULL;
  Relay *self = user_data;

  for (guint i = 0; i < self->questions->len;)
    {
      if (settle (self, g_ptr_array_index (self->questions, i), &unanswered))
        g_ptr_array_remove_index (self->questions, i);
      else
        i++;
    }

  if (unanswered == NULL)
    {
      relay_watch_deadline (self);
      return TRUE;
    }

  park (self);
  g_propagate_error (error, g_steal_pointer (&unanswered));
  return FALSE;
}

/* Replay would answer a key that comes again with what was said the first time. */
static char *
choose_key (Relay *self, const char *wanted)
{
  char *key = g_strdup (wanted);

  for (guint n = 2; g_hash_table_contains (self->keys, key); n++)
    {
      g_free (key);
      key = g_strdup_printf ("%s-%u", wanted, n);
    }

  g_hash_table_add (self->keys, g_strdup (key));
  return key;
}

gboolean
relay_take_question (Relay *self, McpInquiry *inquiry)
{
  Question *question;

  if (self->queue == NULL)
    return FALSE;

  if (self->id == NULL)
    {
      self->id = mcp_random_token ();
      self->questions = g_ptr_array_new_with_free_func (question_free);
      self->keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    }

  question = g_new (Question, 1);
  question->inquiry = g_object_ref (inquiry);
  question->key = choose_key (self, mcp_inquiry_get_key (inquiry));
  g_ptr_array_add (self->questions, question);

  /* Not at once, so that questions that came together are asked together. */
  if (self->queue == &self->route->proxy->sent)
    mcp_request_call_later (self->request, 0, ask_all, relay_ref (self), relay_unref);

  return TRUE;
}

gboolean
relay_is_later_round (McpRequest *request)
{
  g_autoptr (JsonNode) id = mcp_request_dup_saved (request, SAVED_ID);

  return id != NULL;
}

static Relay *
find_parked (Proxy *proxy, const char *id)
{
  for (GList *link = proxy->parked.tail; link != NULL; link = link->prev)
    if (g_strcmp0 (((Relay *) link->data)->id, id) == 0)
      return relay_ref (link->data);

  return NULL;
}

gboolean
relay_resume (Proxy *proxy, McpRequest *request, GError **error)
{
  g_autoptr (JsonNode) id = mcp_request_dup_saved (request, SAVED_ID);
  g_autoptr (Relay) self = find_parked (proxy, json_node_get_string (id));

  /* Starting it again could do its first part twice. */
  if (self == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "The call that asked is no longer pending: it was answered before, it "
                           "expired, or the plugin was restarted. It was not run again");
      return FALSE;
    }

  relay_adopt (self, request);

  if (self->result != NULL || self->error != NULL)
    {
      relay_conclude (self);
      return TRUE;
    }

  self->sent_time = g_get_monotonic_time ();
  relay_move (self, &proxy->sent);
  return ask_all (request, self, error);
}
