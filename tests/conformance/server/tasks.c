/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static gboolean
greet (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_printf (request, "Hello, %s!", mcp_request_get_string (request, "name"));
}

static gboolean
compute (McpRequest *request, gpointer data, GError **error)
{
  /* A client without tasks waits for the answer. */
  mcp_request_start_task (request, NULL);
  mcp_request_call_later (request, mcp_request_get_double (request, "seconds", 0), fixture_say,
                          (gpointer) "Computed", NULL);
  return TRUE;
}

static gboolean
fail_as_tool (McpRequest *request, gpointer data, GError **error)
{
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, "The job failed, as it always does");
  return FALSE;
}

static gboolean
fail_in_protocol (McpRequest *request, gpointer data, GError **error)
{
  g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INTERNAL,
                       "The job broke, as it always does");
  return FALSE;
}

static gboolean
run_as_task (McpRequest *request, gpointer handler, GError **error)
{
  if (mcp_request_start_task (request, error) == NULL)
    return FALSE;

  mcp_request_call_later (request, 0.2, (McpHandler) handler, NULL, NULL);
  return TRUE;
}

static McpQuestion *
new_confirmation (void)
{
  return mcp_question_new_form ("Are you sure?", FORM ("confirm", "boolean"));
}

static McpQuestion *
new_name_question (void)
{
  return mcp_question_new_form ("What is your name?", FORM ("name", "string"));
}

static gboolean
confirm (McpRequest *request, gpointer data, GError **error)
{
  g_autofree char *answer = NULL;

  return mcp_request_start_task (request, error) != NULL &&
         (answer = fixture_ask (request, "confirm", new_confirmation (), error)) != NULL &&
         fixture_return_printf (request, "Confirmation: %s", answer);
}

static gboolean
ask_two (McpRequest *request, gpointer data, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *confirmation = NULL;

  if (mcp_request_start_task (request, error) == NULL)
    return FALSE;

  name = fixture_ask (request, "name", new_name_question (), error);
  confirmation = fixture_ask (request, "confirm", new_confirmation (), name != NULL ? error : NULL);
  return name != NULL && confirmation != NULL &&
         fixture_return_printf (request, "Answers: %s %s", name, confirmation);
}

static gboolean
ask_then_work (McpRequest *request, gpointer data, GError **error)
{
  g_autofree char *name = fixture_ask (request, "user_name", new_name_question (), error);

  if (name == NULL || mcp_request_start_task (request, error) == NULL)
    return FALSE;

  mcp_request_call_later (request, 0.2, fixture_say, g_strconcat ("Hello, ", name, NULL), g_free);
  return TRUE;
}

void
fixture_add_tasks (McpServer *server)
{
  static const FixtureTool tools[] = {
    { "greet", "Greets at once", greet, NULL, FORM ("name", "string") },
    { "slow_compute", "Takes its time, as a task if it can", compute, NULL,
      FORM ("seconds", "number") },
    { "failing_job", "Is a task whose tool fails", run_as_task, fail_as_tool },
    { "protocol_error_job", "Is a task that breaks", run_as_task, fail_in_protocol },
    { "confirm_delete", "Is a task that asks", confirm },
    { "multi_input", "Is a task that asks two things", ask_two },
    { "test_tool_with_task", "Asks, and then becomes a task", ask_then_work },
  };

  fixture_add_tools (server, tools, G_N_ELEMENTS (tools));
}
