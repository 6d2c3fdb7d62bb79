/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/input/mcp-rounds-private.h"

#include "protocol/mcp-question-private.h"
#include "server/input/mcp-seal-private.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

struct _McpRounds
{
  GMutex lock;
  GTree *answers;
  GTree *saved;
  GArray *open;
  guint round;
  gint64 asked_at; /* 0 between rounds */
};

static void
open_question_clear (gpointer data)
{
  McpOpenQuestion *self = data;

  g_free (self->key);
  g_object_unref (self->question);
}

McpRounds *
mcp_rounds_new (void)
{
  McpRounds *self = g_new0 (McpRounds, 1);

  g_mutex_init (&self->lock);
  self->answers = mcp_text_map_new ();
  self->saved = mcp_text_map_new ();
  self->open = g_array_new (FALSE, FALSE, sizeof (McpOpenQuestion));
  g_array_set_clear_func (self->open, open_question_clear);
  return self;
}

void
mcp_rounds_free (McpRounds *self)
{
  g_tree_unref (self->answers);
  g_tree_unref (self->saved);
  g_array_unref (self->open);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
find_open (McpRounds *self, const char *key, guint *index)
{
  for (*index = 0; *index < self->open->len; ++*index)
    if (g_str_equal (g_array_index (self->open, McpOpenQuestion, *index).key, key))
      return TRUE;

  return FALSE;
}

char *
mcp_rounds_dup_answer (McpRounds *self, const char *key, const McpJson *offered)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (offered != NULL && g_tree_lookup (self->answers, key) == NULL)
    mcp_text_map_add (self->answers, key, offered);
  return g_strdup (g_tree_lookup (self->answers, key));
}

void
mcp_rounds_add_question (McpRounds *self, const char *key, McpQuestion *question)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint index;

  if (self->asked_at == 0 && !find_open (self, key, &index))
    {
      McpOpenQuestion open = { g_strdup (key), g_object_ref (question) };

      g_array_append_val (self->open, open);
    }
}

void
mcp_rounds_save (McpRounds *self, const char *key, const char *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->asked_at == 0)
    mcp_text_map_set (self->saved, key, value);
}

char *
mcp_rounds_dup_saved (McpRounds *self, const char *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_strdup (g_tree_lookup (self->saved, key));
}

guint
mcp_rounds_begin (McpRounds *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->asked_at = g_get_monotonic_time ();
  return ++self->round;
}

GArray *
mcp_rounds_get_open (McpRounds *self)
{
  return self->open;
}

char *
mcp_rounds_dup_input_requests (McpRounds *self, McpRevision revision)
{
  GString *out = g_string_new (NULL);

  mcp_json_begin_object (out, NULL);
  for (guint i = 0; i < self->open->len; i++)
    {
      const McpOpenQuestion *open = &g_array_index (self->open, McpOpenQuestion, i);

      mcp_json_begin_object (out, open->key);
      mcp_json_add_string (out, "method", mcp_question_get_method (open->question));
      mcp_json_add_key (out, "params");
      mcp_question_write_params (open->question, revision, out);
      mcp_json_end_object (out);
    }
  mcp_json_end_object (out);

  return g_string_free (out, FALSE);
}

void
mcp_rounds_answer (McpRounds *self, const char *key, const McpJson *answer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint index;

  if (find_open (self, key, &index))
    {
      mcp_text_map_add (self->answers, key, answer);
      g_array_remove_index (self->open, index);
    }
}

gint64
mcp_rounds_end (McpRounds *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 taken = g_get_monotonic_time () - self->asked_at;

  self->asked_at = 0;
  return taken;
}

char *
mcp_rounds_seal (McpRounds *self, const McpInvocation *call)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GString) payload = g_string_new (NULL);
  gint64 patience = mcp_seconds_to_span (call->services->policy.input_timeout);

  mcp_json_begin_object (payload, NULL);
  mcp_json_add_int (payload, "expires", g_get_real_time () + patience);
  mcp_json_add_int (payload, "round", self->round);
  mcp_text_map_write (self->answers, payload, "answers");
  mcp_text_map_write (self->saved, payload, "saved");
  mcp_json_end_object (payload);

  return mcp_seal (call, payload);
}

gboolean
mcp_rounds_unseal (McpRounds *self, const McpInvocation *call, const char *state, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (McpJsonDocument) document = mcp_unseal (call, state, error);
  const McpJson *payload;
  gint64 expires = 0;
  gint64 round = 0;

  if (document == NULL)
    return FALSE;

  payload = mcp_json_document_get_root (document);
  mcp_json_as_integer (mcp_json_get (payload, "expires"), &expires);
  if (expires <= g_get_real_time ())
    return mcp_invalid_params (error, "\"requestState\" has expired; send the request without it");

  mcp_json_as_integer (mcp_json_get (payload, "round"), &round);
  self->round = (guint) round;
  mcp_text_map_add_all (self->answers, mcp_json_get (payload, "answers"));
  mcp_text_map_add_all (self->saved, mcp_json_get (payload, "saved"));
  return TRUE;
}
