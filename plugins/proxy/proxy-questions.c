/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-questions.h"

#include "proxy-rounds.h"

struct _ProxyQuestions
{
  GPtrArray *open;
  JsonObject *used_keys;
};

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

ProxyQuestions *
proxy_questions_new (void)
{
  ProxyQuestions *self = g_new (ProxyQuestions, 1);

  *self = (ProxyQuestions){ g_ptr_array_new_with_free_func (question_free), json_object_new () };

  return self;
}

void
proxy_questions_free (ProxyQuestions *self)
{
  g_ptr_array_unref (self->open);
  json_object_unref (self->used_keys);
  g_free (self);
}

void
proxy_questions_add (ProxyQuestions *self, McpInquiry *inquiry)
{
  Question *question = g_new (Question, 1);

  question->inquiry = g_object_ref (inquiry);
  question->key = proxy_question_choose_key (self->used_keys, mcp_inquiry_get_key (inquiry));
  g_ptr_array_add (self->open, question);
}

/* Returns FALSE, with @error, if our client has yet to be asked. */
static gboolean
settle (McpRequest *request, Question *question, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (JsonNode) answer = NULL;

  if (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (question->inquiry)))
    return TRUE;

  answer = mcp_request_ask (request, question->key, mcp_inquiry_get_question (question->inquiry),
                            &failure);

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

gboolean
proxy_questions_settle (ProxyQuestions *self, McpRequest *request, GError **error)
{
  g_autoptr (GError) unanswered = NULL;

  for (guint i = 0; i < self->open->len;)
    {
      if (settle (request, g_ptr_array_index (self->open, i), &unanswered))
        g_ptr_array_remove_index (self->open, i);
      else
        i++;
    }

  if (unanswered == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&unanswered));

  return FALSE;
}
