/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib-unix.h>
#include <stdio.h>

#include "fixture.h"

void
fixture_add_tools (McpServer *server, const FixtureTool *tools, gsize n_tools)
{
  for (gsize i = 0; i < n_tools; i++)
    {
      g_autoptr (McpTool) tool =
          mcp_tool_new (tools[i].name, tools[i].description, tools[i].schema);
      g_autoptr (GError) error = NULL;

      mcp_server_add_tool (server, tool, tools[i].handler, (gpointer) tools[i].data, NULL, &error);
      g_assert_no_error (error);
    }
}

void
fixture_add_prompt (McpServer *server, McpPrompt *prompt, McpHandler handler, gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  mcp_server_add_prompt (server, prompt, handler, (gpointer) data, NULL, &error);
  g_assert_no_error (error);
  g_object_unref (prompt);
}

gboolean
fixture_return_printf (McpRequest *request, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  mcp_request_return_text (request, text);
  return TRUE;
}

gboolean
fixture_return_contents (McpRequest *request, McpContent *first, ...)
{
  g_autoptr (McpResult) result = mcp_result_new ();
  va_list args;

  va_start (args, first);
  for (McpContent *content = first; content != NULL; content = va_arg (args, McpContent *))
    {
      mcp_result_add (result, content);
      g_object_unref (content);
    }
  va_end (args);

  mcp_request_return_result (request, result);
  return TRUE;
}

gboolean
fixture_say (McpRequest *request, gpointer text, GError **error)
{
  mcp_request_return_text (request, text);
  return TRUE;
}

/* One red pixel. */
GBytes *
fixture_new_png (void)
{
  gsize size;
  guchar *png = g_base64_decode ("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAA"
                                 "DElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
                                 &size);

  return g_bytes_new_take (png, size);
}

McpContent *
fixture_new_image (void)
{
  g_autoptr (GBytes) png = fixture_new_png ();

  return mcp_content_new_image (png, "image/png");
}

static gboolean
on_signal (gpointer http)
{
  mcp_http_server_close (http);
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (McpServer) server = mcp_server_new ("conformance-server", "1");
  g_autoptr (McpHttpServer) http = mcp_http_server_new (server);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GError) error = NULL;

  if (argc != 3 || !g_str_equal (argv[1], "--http"))
    {
      g_printerr ("Usage: %s --http PORT\n", argv[0]);
      return 2;
    }

  if (!mcp_http_server_listen (http, argv[2], &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  fixture_add_plain_tools (server);
  fixture_add_asking (server);
  fixture_add_tasks (server);
  fixture_add_resources (server);
  fixture_add_prompts (server);

  g_unix_signal_add (SIGTERM, on_signal, http);
  g_unix_signal_add (SIGINT, on_signal, http);
  g_signal_connect_swapped (http, "closed", G_CALLBACK (g_main_loop_quit), loop);

  puts (mcp_http_server_get_url (http));
  fflush (stdout);
  g_main_loop_run (loop);

  mcp_server_close (server);
  return 0;
}
