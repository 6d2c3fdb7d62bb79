/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define STEP_SECONDS 0.05
/* Long enough for the response to become an event stream. */
#define STREAMED_SECONDS 1.5

static gboolean
image (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_contents (request, fixture_new_image (), NULL);
}

static gboolean
audio (McpRequest *request, gpointer data, GError **error)
{
  /* Two samples of silence: 8 kHz, 8 bits, mono. */
  static const char wav[] = "RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0"
                            "\1\0\x08\0data\2\0\0\0\x80\x80";
  g_autoptr (GBytes) bytes = g_bytes_new_static (wav, sizeof wav - 1);

  return fixture_return_contents (request, mcp_content_new_audio (bytes, "audio/wav"), NULL);
}

static gboolean
embedded_resource (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_contents (
      request,
      mcp_content_new_text_resource ("test://embedded-resource", "text/plain",
                                     "This is an embedded resource content."),
      NULL);
}

static gboolean
mixed (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_contents (
      request, mcp_content_new_text ("Multiple content types test:"), fixture_new_image (),
      mcp_content_new_text_resource ("test://mixed-content-resource", "application/json",
                                     "{\"test\":\"data\",\"value\":123}"),
      NULL);
}

static gboolean
fail (McpRequest *request, gpointer data, GError **error)
{
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                       "This tool intentionally returns an error for testing");
  return FALSE;
}

static const char *const log_lines[] = {
  "Tool execution started",
  "Tool processing data",
  "Tool execution completed",
  NULL,
};

static gboolean
log_step (McpRequest *request, gpointer data, GError **error)
{
  const char **line = data;
  g_autoptr (JsonNode) text = json_node_init_string (json_node_alloc (), *line);

  mcp_request_log (request, MCP_LOG_LEVEL_INFO, NULL, text);
  if (line[1] != NULL)
    mcp_request_call_later (request, STEP_SECONDS, log_step, line + 1, NULL);
  else
    mcp_request_return_text (request, "Logged three messages");
  return TRUE;
}

static gboolean
progress_step (McpRequest *request, gpointer data, GError **error)
{
  int percent = GPOINTER_TO_INT (data);

  mcp_request_report_progress (request, percent, 100, NULL);
  if (percent < 100)
    mcp_request_call_later (request, STEP_SECONDS, progress_step, GINT_TO_POINTER (percent + 50),
                            NULL);
  else
    mcp_request_return_text (request, "Reported progress three times");
  return TRUE;
}

static gboolean
say_later (McpRequest *request, gpointer text, GError **error)
{
  mcp_request_call_later (request, STREAMED_SECONDS, fixture_say, text, NULL);
  return TRUE;
}

static gboolean
echo_region (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_printf (request, "Region: %s", mcp_request_get_string (request, "region"));
}

static gboolean
change_tools (McpRequest *request, gpointer server, GError **error)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("passing_tool", "Is removed at once", NULL);

  if (!mcp_server_add_tool (server, tool, fixture_say, (gpointer) "", NULL, error))
    return FALSE;
  mcp_server_remove (server, MCP_FEATURE (tool));
  return fixture_return_printf (request, "The tools have changed");
}

static gboolean
change_prompts (McpRequest *request, gpointer server, GError **error)
{
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("passing_prompt", "Is removed at once");

  if (!mcp_server_add_prompt (server, prompt, fixture_say, (gpointer) "", NULL, error))
    return FALSE;
  mcp_server_remove (server, MCP_FEATURE (prompt));
  return fixture_return_printf (request, "The prompts have changed");
}

/* clang-format off */
static const char mirrored_schema[] = JSON ({
  "type": "object",
  "required": ["region"],
  "properties": { "region": { "type": "string", "x-mcp-header": "Region" } }
});

static const char contact_schema[] = JSON ({
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "type": "object",
  "$defs": {
    "address": {
      "$anchor": "addressDef",
      "type": "object",
      "properties": { "street": { "type": "string" }, "city": { "type": "string" } }
    }
  },
  "properties": {
    "name": { "type": "string" },
    "address": { "$ref": "#/$defs/address" },
    "contactMethod": { "type": "string", "enum": ["phone", "email"] },
    "phone": { "type": "string" },
    "email": { "type": "string" }
  },
  "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
  "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
  "then": { "required": ["phone"] },
  "else": { "required": ["email"] },
  "additionalProperties": false
});
/* clang-format on */

void
fixture_add_plain_tools (McpServer *server)
{
  const FixtureTool tools[] = {
    { "test_simple_text", "Returns text", fixture_say,
      "This is a simple text response for testing." },
    { "test_image_content", "Returns an image", image },
    { "test_audio_content", "Returns a sound", audio },
    { "test_embedded_resource", "Returns a resource", embedded_resource },
    { "test_multiple_content_types", "Returns text, an image and a resource", mixed },
    { "test_error_handling", "Fails", fail },
    { "test_tool_with_logging", "Logs as it goes", log_step, log_lines },
    { "test_logging_tool", "Logs as it goes", log_step, log_lines },
    { "test_tool_with_progress", "Reports progress", progress_step },
    { "test_reconnection", "Answers on a stream that can be resumed", say_later, "Still here" },
    { "test_trigger_tool_change", "Changes the list of tools", change_tools, server },
    { "test_trigger_prompt_change", "Changes the list of prompts", change_prompts, server },
    { "test_mirrored_argument", "Has an argument in a header", echo_region, NULL, mirrored_schema },
    { "json_schema_2020_12_tool", "Tool with JSON Schema 2020-12 features", fixture_say,
      "The contact is valid", contact_schema },
  };

  fixture_add_tools (server, tools, G_N_ELEMENTS (tools));
}
