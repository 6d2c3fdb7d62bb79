/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-rounds.h"

#include "proxy-util.h"

/* An object with the "protocolVersion", "inputRequests" and "requestState" of the server, our
 * "keys" for the former, and the keys that were ever "used". */
#define SAVED_ROUND "proxy-round"
#define MAX_QUESTIONS 256

McpQuestion *
proxy_question_new (JsonObject *request, const char *protocol_version, GError **error)
{
  McpQuestion *question =
      mcp_question_new_from_json (mcp_json_object_get_string (request, "method") ?: "",
                                  mcp_json_object_get (request, "params"), error);

  if (question != NULL)
    mcp_question_set_origin (question, protocol_version);
  return question;
}

char *
proxy_question_choose_key (JsonObject *used, const char *wanted)
{
  char *key = g_strdup (wanted);

  for (guint n = 2; json_object_has_member (used, key); n++)
    {
      g_free (key);
      key = g_strdup_printf ("%s-%u", wanted, n);
    }

  json_object_set_boolean_member (used, key, TRUE);
  return key;
}

/* Asks every question before it fails, so that they go to the client together. */
static gboolean
collect_answers (McpRequest *request, JsonObject *round, JsonObject *answers, GError **error)
{
  JsonObject *questions = proxy_object_ensure (round, "inputRequests");
  g_autoptr (GList) names = json_object_get_members (questions);
  g_autoptr (GError) unanswered = NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *key =
          mcp_json_object_get_string (proxy_object_ensure (round, "keys"), name->data);
      g_autoptr (GError) failure = NULL;
      g_autoptr (McpQuestion) question =
          proxy_question_new (mcp_json_object_get_object (questions, name->data),
                              mcp_json_object_get_string (round, "protocolVersion"), &failure);
      JsonNode *answer =
          question != NULL ? mcp_request_ask (request, key, question, &failure) : NULL;

      if (answer != NULL)
        {
          json_object_set_member (answers, name->data, answer);
        }
      else if (!g_error_matches (failure, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      else if (unanswered == NULL)
        {
          unanswered = g_steal_pointer (&failure);
        }
    }

  if (unanswered == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&unanswered));
  return FALSE;
}

static void
choose_key (JsonObject *questions, const char *name, JsonNode *question, gpointer round)
{
  g_autofree char *key = proxy_question_choose_key (proxy_object_ensure (round, "used"), name);

  json_object_set_string_member (proxy_object_ensure (round, "keys"), name, key);
}

static void
copy_member (JsonObject *from, JsonObject *to, const char *key)
{
  if (mcp_json_object_get (from, key) != NULL)
    json_object_set_member (to, key, json_node_copy (json_object_get_member (from, key)));
}

void
proxy_rounds_ask (McpRequest *request, JsonObject *result, const char *protocol_version)
{
  g_autoptr (JsonNode) last = mcp_request_dup_saved (request, SAVED_ROUND);
  g_autoptr (JsonObject) round = json_object_new ();
  g_autoptr (JsonNode) saved = json_node_init_object (json_node_alloc (), round);
  g_autoptr (JsonObject) answers = json_object_new ();
  g_autoptr (GError) error = NULL;
  JsonObject *questions;

  json_object_set_string_member (round, "protocolVersion", protocol_version);
  copy_member (mcp_json_node_get_object (last), round, "used");
  copy_member (result, round, "requestState");
  copy_member (result, round, "inputRequests");
  questions = proxy_object_ensure (round, "inputRequests");

  if (json_object_get_size (questions) > MAX_QUESTIONS)
    {
      error = g_error_new (MCP_ERROR, MCP_ERROR_TOO_LARGE,
                           "The server asked more than the limit of %d questions at once",
                           MAX_QUESTIONS);
      mcp_request_return_error (request, error);
      return;
    }

  json_object_foreach_member (questions, choose_key, round);
  mcp_request_save (request, SAVED_ROUND, saved);

  /* A round without questions means "come back later". */
  if (collect_answers (request, round, answers, &error))
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_INPUT_REQUIRED, "The server is not done yet");
  mcp_request_return_error (request, error);
}

gboolean
proxy_rounds_resume (McpRequest *request, JsonObject *changes, GError **error)
{
  g_autoptr (JsonNode) saved = mcp_request_dup_saved (request, SAVED_ROUND);
  g_autoptr (JsonObject) answers = NULL;

  if (saved == NULL)
    return TRUE;

  answers = json_object_new ();
  if (!collect_answers (request, json_node_get_object (saved), answers, error))
    return FALSE;

  copy_member (json_node_get_object (saved), changes, "requestState");
  if (json_object_get_size (answers) > 0)
    json_object_set_object_member (changes, "inputResponses", g_steal_pointer (&answers));
  return TRUE;
}
