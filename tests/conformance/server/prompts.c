/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static gboolean
with_arguments (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_printf (request, "Prompt with arguments: arg1='%s', arg2='%s'",
                                mcp_request_get_string (request, "arg1"),
                                mcp_request_get_string (request, "arg2"));
}

static gboolean
complete (McpRequest *request, gpointer data, GError **error)
{
  static const char *const words[] = { "paris", "park", "party", "test" };
  const char *matches[G_N_ELEMENTS (words) + 1] = { NULL };
  const char *typed;

  mcp_request_get_completion_argument (request, &typed);
  for (gsize i = 0, n_matches = 0; i < G_N_ELEMENTS (words); i++)
    if (g_str_has_prefix (words[i], typed))
      matches[n_matches++] = words[i];

  mcp_request_return_completions (request, matches);
  return TRUE;
}

static gboolean
with_resource (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_contents (
      request,
      mcp_content_new_text_resource (mcp_request_get_string (request, "resourceUri"), "text/plain",
                                     "Embedded resource content for testing."),
      mcp_content_new_text ("Please process the embedded resource above."), NULL);
}

static gboolean
with_image (McpRequest *request, gpointer data, GError **error)
{
  return fixture_return_contents (request, fixture_new_image (),
                                  mcp_content_new_text ("Please analyze the image above."), NULL);
}

void
fixture_add_prompts (McpServer *server)
{
  McpPrompt *prompt;

  fixture_add_prompt (server, mcp_prompt_new ("test_simple_prompt", "A sentence"), fixture_say,
                      "This is a simple prompt for testing.");
  fixture_add_prompt (server, mcp_prompt_new ("test_prompt_with_image", "Shows an image"),
                      with_image, NULL);

  prompt = mcp_prompt_new ("test_prompt_with_embedded_resource", "Embeds a resource");
  mcp_prompt_add_argument (prompt, "resourceUri", "The URI to give it", TRUE);
  fixture_add_prompt (server, prompt, with_resource, NULL);

  prompt = mcp_prompt_new ("test_prompt_with_arguments", "Repeats its arguments");
  mcp_prompt_add_argument (prompt, "arg1", "The first", TRUE);
  mcp_prompt_add_argument (prompt, "arg2", "The second", TRUE);
  fixture_add_prompt (server, prompt, with_arguments, NULL);
  mcp_server_set_completer (server, MCP_FEATURE (prompt), complete, NULL, NULL);
}
