/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

/* clang-format off */
static const char account_form[] = JSON ({
  "type": "object",
  "properties": {
    "username": { "type": "string", "description": "User's response" },
    "email": { "type": "string", "description": "User's email address" }
  },
  "required": ["username", "email"]
});

static const char defaults_form[] = JSON ({
  "type": "object",
  "properties": {
    "name": { "type": "string", "default": "John Doe" },
    "age": { "type": "integer", "default": 30 },
    "score": { "type": "number", "default": 95.5 },
    "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
    "verified": { "type": "boolean", "default": true }
  }
});

static const char enums_form[] = JSON ({
  "type": "object",
  "properties": {
    "untitledSingle": { "type": "string", "enum": ["option1", "option2", "option3"] },
    "titledSingle": { "type": "string", "oneOf": [
      { "const": "value1", "title": "First Option" },
      { "const": "value2", "title": "Second Option" }
    ] },
    "legacyEnum": { "type": "string", "enum": ["opt1", "opt2", "opt3"],
                    "enumNames": ["Option One", "Option Two", "Option Three"] },
    "untitledMulti": { "type": "array",
                       "items": { "type": "string", "enum": ["option1", "option2", "option3"] } },
    "titledMulti": { "type": "array", "items": { "anyOf": [
      { "const": "value1", "title": "First Choice" },
      { "const": "value2", "title": "Second Choice" }
    ] } }
  }
});
/* clang-format on */

typedef struct
{
  const char *key;
  McpQuestionKind kind;
  const char *message;
  const char *form;
} Question;

/* The questions of one round, which end at one with no key, and what the answer starts with. */
typedef struct
{
  const char *lead;
  Question questions[4];
  gboolean only_possible;
} Round;

#define NAME_QUESTION                                                                  \
  {                                                                                    \
    "user_name", MCP_QUESTION_KIND_FORM, "What is your name?", FORM ("name", "string") \
  }
#define GREETING_QUESTION                                         \
  {                                                               \
    "greeting", MCP_QUESTION_KIND_SAMPLING, "Generate a greeting" \
  }
#define ROOTS_QUESTION                      \
  {                                         \
    "client_roots", MCP_QUESTION_KIND_ROOTS \
  }

static const Round name_round = { "Hello,", { NAME_QUESTION } };
static const Round roots_round = { "Roots:", { ROOTS_QUESTION } };
static const Round full_round = { "Answers:",
                                  { NAME_QUESTION, GREETING_QUESTION, ROOTS_QUESTION } };
static const Round possible_round = {
  "Answers:",
  { NAME_QUESTION, GREETING_QUESTION, ROOTS_QUESTION },
  TRUE,
};
static const Round capital_round = {
  "LLM response:",
  { { "capital_question", MCP_QUESTION_KIND_SAMPLING, "What is the capital of France?" } },
};
static const Round defaults_round = {
  "Elicitation completed:",
  { { "details", MCP_QUESTION_KIND_FORM, "Check these details", defaults_form } },
};
static const Round enums_round = {
  "Elicitation completed:",
  { { "choices", MCP_QUESTION_KIND_FORM, "Make your choices", enums_form } },
};
static const Round context_round = {
  "Use this context:",
  { { "user_context", MCP_QUESTION_KIND_FORM, "What context should the prompt use?",
      FORM ("context", "string") } },
};

char *
fixture_ask (McpRequest *request, const char *key, McpQuestion *question, GError **error)
{
  g_autoptr (JsonNode) answer = mcp_request_ask (request, key, question, error);

  g_object_unref (question);
  return answer != NULL ? mcp_json_to_string (answer, FALSE) : NULL;
}

static McpQuestion *
build_question (const Question *question)
{
  if (question->kind == MCP_QUESTION_KIND_FORM)
    return mcp_question_new_form (question->message, question->form);
  if (question->kind == MCP_QUESTION_KIND_SAMPLING)
    return mcp_question_new_sampling (question->message, 100);
  return mcp_question_new_roots ();
}

static gboolean
ask_round (McpRequest *request, gpointer data, GError **error)
{
  const Round *round = data;
  g_autoptr (GString) text = g_string_new (round->lead);
  g_autoptr (GError) failure = NULL;

  for (const Question *entry = round->questions; entry->key != NULL; entry++)
    {
      g_autoptr (McpQuestion) question = build_question (entry);
      g_autofree char *answer = NULL;

      if (round->only_possible && !mcp_request_can_ask (request, question))
        continue;

      answer = fixture_ask (request, entry->key, g_steal_pointer (&question),
                            failure == NULL ? &failure : NULL);
      if (answer != NULL)
        g_string_append_printf (text, " %s", answer);
    }

  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  mcp_request_return_text (request, text->str);
  return TRUE;
}

static gboolean
sample (McpRequest *request, gpointer data, GError **error)
{
  const char *prompt = mcp_request_get_string (request, "prompt");
  Round round = { "LLM response:", { { "reply", MCP_QUESTION_KIND_SAMPLING, prompt } } };

  return ask_round (request, &round, error);
}

static gboolean
elicit (McpRequest *request, gpointer data, GError **error)
{
  const char *message = mcp_request_get_string (request, "message");
  Round round = {
    "User response:",
    { { "account", MCP_QUESTION_KIND_FORM, message, account_form } },
  };

  return ask_round (request, &round, error);
}

static gboolean
keep_state (McpRequest *request, gpointer data, GError **error)
{
  g_autoptr (JsonNode) saved = mcp_request_dup_saved (request, "mark");
  g_autoptr (JsonNode) mark = json_node_init_string (json_node_alloc (), "state-ok");
  Round round = {
    saved != NULL ? json_node_get_string (saved) : "state-lost",
    { { "confirm", MCP_QUESTION_KIND_FORM, "Please confirm", FORM ("ok", "boolean") } },
  };

  mcp_request_save (request, "mark", mark);
  return ask_round (request, &round, error);
}

static gboolean
ask_twice (McpRequest *request, gpointer data, GError **error)
{
  g_autofree char *name = fixture_ask (
      request, "step1",
      mcp_question_new_form ("Step 1: What is your name?", FORM ("name", "string")), error);
  Round second = {
    name,
    { { "step2", MCP_QUESTION_KIND_FORM, "Step 2: What is your favorite color?",
        FORM ("color", "string") } },
  };

  return name != NULL && ask_round (request, &second, error);
}

void
fixture_add_asking (McpServer *server)
{
  static const FixtureTool tools[] = {
    { "test_sampling", "Asks the model", sample, NULL, FORM ("prompt", "string") },
    { "test_elicitation", "Asks the user", elicit, NULL, FORM ("message", "string") },
    { "test_elicitation_sep1034_defaults", "Asks with defaults", ask_round, &defaults_round },
    { "test_elicitation_sep1330_enums", "Asks with every kind of enum", ask_round, &enums_round },
    { "test_missing_capability", "Needs sampling", ask_round, &capital_round },
    { "test_streaming_elicitation", "Asks for a name", ask_round, &name_round },
    { "test_input_required_result_elicitation", "Asks for a name", ask_round, &name_round },
    { "test_input_required_result_sampling", "Asks the model", ask_round, &capital_round },
    { "test_input_required_result_list_roots", "Asks for the roots", ask_round, &roots_round },
    { "test_input_required_result_multiple_inputs", "Asks three things", ask_round, &full_round },
    { "test_input_required_result_capabilities", "Asks what it can", ask_round, &possible_round },
    { "test_input_required_result_request_state", "Keeps a value between rounds", keep_state },
    { "test_input_required_result_tampered_state", "Keeps a value between rounds", keep_state },
    { "test_input_required_result_multi_round", "Asks in two rounds", ask_twice },
  };

  fixture_add_tools (server, tools, G_N_ELEMENTS (tools));
  fixture_add_prompt (server, mcp_prompt_new ("test_input_required_result_prompt", "Asks first"),
                      ask_round, &context_round);
}
