/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-inquiry-private.h"
#include "protocol/mcp-question-private.h"

#define MAX_ROUNDS 100
#define MAX_QUESTIONS 256
/* A round without questions means "come back later". */
#define RETRY_STEP_SECONDS 0.05

/* Questions whose answers go back together. The clock stands still while there is one. */
struct _McpRound
{
  GPtrArray *inquiries;
  guint unanswered;
  GString *answers;
  char *state; /* the member that echoes requestState */
  void (*done) (McpOperation *self, const char *members);
};

void
mcp_operation_end_round (McpOperation *self)
{
  McpRound *round = g_steal_pointer (&self->round);

  if (round == NULL)
    return;

  g_ptr_array_unref (round->inquiries);
  g_string_free (round->answers, TRUE);
  g_free (round->state);
  g_free (round);
  mcp_operation_release (self);
}

static void
on_settled (McpInquiry *inquiry, McpInquiryOutcome outcome, const char *text, gpointer user_data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (user_data);
  McpRound *round = self->round;
  void (*done) (McpOperation *, const char *) = round->done;
  g_autofree char *members = NULL;

  if (outcome != MCP_INQUIRY_ANSWERED)
    {
      if (outcome == MCP_INQUIRY_EXPIRED)
        self->clock.exceeded = self->client->input_timeout;
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_UNANSWERED,
                              "The server asked a question, but %s", text);
      return;
    }

  mcp_json_add_raw (round->answers, mcp_inquiry_get_key (inquiry), text);
  if (--round->unanswered > 0)
    return;

  mcp_json_end_object (round->answers);
  mcp_json_add_run (round->answers, round->state, -1);
  members = g_strdup (round->answers->str);
  mcp_operation_end_round (self);
  done (self, members);
}

void
mcp_operation_add_question (McpOperation *self,
                            const McpJson *request,
                            void (*done) (McpOperation *self, const char *members))
{
  const char *method = mcp_json_get_string (request, "method");
  JsonNode *declared = self->capabilities != NULL ? self->capabilities : self->client->capabilities;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpQuestion) question = NULL;

  if (self->state == MCP_OPERATION_ENDED)
    return;

  question = mcp_question_new_from_value (method != NULL ? method : "",
                                          mcp_json_get (request, "params"), &error);
  if (question == NULL || !mcp_question_check_mode (question, declared, &error))
    {
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                              "The server asked a malformed question: %s", error->message);
      return;
    }

  if (self->round == NULL)
    {
      self->round = g_new0 (McpRound, 1);
      self->round->inquiries =
          g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_inquiry_withdraw);
      self->round->answers = g_string_new (NULL);
      mcp_json_begin_object (self->round->answers, "inputResponses");
      self->round->done = done;
      self->rounds++;
      mcp_operation_hold (self);
    }

  if (self->rounds > MAX_ROUNDS || self->round->inquiries->len >= MAX_QUESTIONS)
    {
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                              "The server passed the limit of %d rounds of %d questions",
                              MAX_ROUNDS, MAX_QUESTIONS);
      return;
    }

  self->round->unanswered++;
  g_ptr_array_add (self->round->inquiries,
                   mcp_inquiry_start (self->client, self->call, FALSE, question, request->key,
                                      on_settled, self));
}

static char *
echo_state (const McpJson *state)
{
  GString *member = g_string_new (NULL);

  mcp_json_add_value (member, "requestState", state);

  return g_string_free (member, FALSE);
}

void
mcp_operation_ask (McpOperation *self, const McpJson *result)
{
  const McpJson *requests = mcp_json_get (result, "inputRequests");
  const McpJson *state = mcp_json_get (result, "requestState");
  g_autofree char *echo = mcp_json_is (state, MCP_JSON_STRING) ? echo_state (state) : NULL;

  if (mcp_json_is (requests, MCP_JSON_OBJECT) && requests->length > 0)
    {
      MCP_JSON_FOREACH (request, requests)
        mcp_operation_add_question (self, request, mcp_operation_send);
      if (self->round != NULL)
        self->round->state = g_steal_pointer (&echo);
    }
  else if (echo != NULL)
    {
      g_free (self->request.params);
      self->request.params = g_steal_pointer (&echo);
      mcp_operation_delay (self, MIN (self->retries * RETRY_STEP_SECONDS, 1.0),
                           mcp_operation_resend);
      self->retries++;
    }
  else
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server wants input, but sent neither questions nor state");
}
