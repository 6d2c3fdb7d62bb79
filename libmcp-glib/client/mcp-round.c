/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-round-private.h"

#include "json/mcp-json-writer-private.h"

struct _McpRound
{
  McpConnection *connection;
  McpCall *call;
  McpRoundFunc func;
  gpointer user_data;

  GPtrArray *inquiries;
  guint unanswered;
  GString *answers;
  char *state;
};

McpRound *
mcp_round_new (McpConnection *connection, McpCall *call, McpRoundFunc func, gpointer user_data)
{
  McpRound *self = g_new0 (McpRound, 1);

  self->connection = connection;
  self->call = call;
  self->func = func;
  self->user_data = user_data;
  self->inquiries = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_inquiry_withdraw);
  self->answers = g_string_new (NULL);
  mcp_json_begin_object (self->answers, "inputResponses");
  return self;
}

void
mcp_round_free (McpRound *self)
{
  g_ptr_array_unref (self->inquiries);
  g_string_free (self->answers, TRUE);
  g_free (self->state);
  g_free (self);
}

static void
on_settled (McpInquiry *inquiry, McpInquiryOutcome outcome, const char *text, gpointer user_data)
{
  McpRound *self = user_data;
  g_autofree char *members = NULL;

  if (outcome != MCP_INQUIRY_ANSWERED)
    {
      self->func (outcome, text, self->user_data);
      return;
    }

  mcp_json_add_raw (self->answers, mcp_inquiry_get_key (inquiry), text);
  if (--self->unanswered > 0)
    return;

  mcp_json_end_object (self->answers);
  mcp_json_add_run (self->answers, self->state, -1);
  members = g_strdup (self->answers->str);
  self->func (outcome, members, self->user_data);
}

guint
mcp_round_get_n_questions (McpRound *self)
{
  return self->inquiries->len;
}

void
mcp_round_ask (McpRound *self, const char *key, McpQuestion *question)
{
  self->unanswered++;
  g_ptr_array_add (self->inquiries, mcp_inquiry_start (self->connection, self->call, FALSE,
                                                       question, key, on_settled, self));
}

void
mcp_round_set_state (McpRound *self, const char *members)
{
  g_free (self->state);
  self->state = g_strdup (members);
}
