/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-asker.h"
#include "cli-dialog.h"
#include "cli-terminal.h"
#include "protocol/mcp-node-private.h"

#include <unistd.h>

/* A thread does the asking, one question at a time, so that the client goes on serving. */
struct _McpCliAsker
{
  McpClient *client;
  JsonNode *roots;
  GThreadPool *thread;
  GCancellable *stopping;
};

static gboolean
ask_url (McpCliDialog *dialog, McpInquiry *inquiry, JsonObject *params)
{
  const char *url = mcp_json_object_get_string (params, "url");
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_NONE, NULL);
  g_autofree char *line = mcp_cli_escape_line (url);
  g_autofree char *host = NULL;
  gboolean agreed;

  /* In its ASCII form, a host cannot pass for another that looks the same. */
  if (uri != NULL && g_uri_get_host (uri) != NULL)
    host = g_hostname_to_ascii (g_uri_get_host (uri));

  mcp_cli_print (stderr, "  %s\n", line);
  if (host != NULL)
    mcp_cli_print (stderr, _ ("If you trust %s, open that page in a browser.\n"), host);

  if (!mcp_cli_dialog_confirm (dialog, _ ("Go on?"), FALSE, &agreed))
    return FALSE;

  if (agreed)
    mcp_inquiry_accept (inquiry, NULL);
  else
    mcp_inquiry_decline (inquiry);
  return TRUE;
}

static gboolean
ask_form (McpCliDialog *dialog, McpInquiry *inquiry, JsonObject *params)
{
  g_autoptr (JsonNode) content =
      mcp_cli_dialog_fill (dialog, mcp_json_object_get_object (params, "requestedSchema"));
  gboolean has_values =
      content != NULL && json_object_get_size (json_node_get_object (content)) > 0;
  gboolean agreed;

  /* A form without values is a request for consent, which a stray Enter must not give. */
  if (content == NULL ||
      !mcp_cli_dialog_confirm (dialog, has_values ? _ ("Send this?") : _ ("Agree?"), has_values,
                               &agreed))
    return FALSE;

  if (agreed)
    mcp_inquiry_accept (inquiry, content);
  else
    mcp_inquiry_decline (inquiry);
  return TRUE;
}

/* There is no model here, so the person writes its part. */
static gboolean
ask_sampling (McpCliDialog *dialog, McpInquiry *inquiry, JsonObject *params)
{
  JsonArray *messages = mcp_json_object_get_array (params, "messages");
  g_autofree char *reply = NULL;
  g_autoptr (McpContent) content = NULL;
  g_autoptr (JsonNode) answer = NULL;

  if (mcp_json_object_get_string (params, "systemPrompt") != NULL)
    mcp_cli_print (stderr, "  system: %s\n", mcp_json_object_get_string (params, "systemPrompt"));

  for (guint i = 0; i < json_array_get_length (messages); i++)
    {
      JsonObject *message = mcp_json_node_get_object (json_array_get_element (messages, i));
      const char *role = mcp_json_object_get_string (message, "role");
      const char *text =
          mcp_json_object_get_string (mcp_json_object_get_object (message, "content"), "text");

      mcp_cli_print (stderr, "  %s: %s\n", role != NULL ? role : "user",
                     text != NULL ? text : _ ("[not text]"));
    }

  reply = mcp_cli_dialog_read (dialog, _ ("Reply in the model’s place (nothing declines):"));
  if (reply == NULL || reply[0] == '\0')
    return FALSE;

  content = mcp_content_new_text (reply);
  answer = mcp_json_parse ("{\"role\": \"assistant\", \"model\": \"human\"}", -1, NULL);
  json_object_set_member (json_node_get_object (answer), "content", mcp_content_to_json (content));
  mcp_inquiry_answer (inquiry, answer);
  return TRUE;
}

static void
ask (gpointer data, gpointer user_data)
{
  static gboolean (*const askers[]) (McpCliDialog *, McpInquiry *, JsonObject *) = {
    [MCP_QUESTION_KIND_FORM] = ask_form,
    [MCP_QUESTION_KIND_URL] = ask_url,
    [MCP_QUESTION_KIND_SAMPLING] = ask_sampling,
  };
  McpCliAsker *self = user_data;
  g_autoptr (McpInquiry) inquiry = data;
  McpQuestion *question = mcp_inquiry_get_question (inquiry);
  McpQuestionKind kind = mcp_question_get_kind (question);
  const char *message = mcp_question_get_message (question);
  McpCliDialog dialog = { { self->stopping, mcp_inquiry_get_cancellable (inquiry) } };
  g_autoptr (JsonNode) cancel = mcp_json_parse ("{\"action\": \"cancel\"}", -1, NULL);

  if (mcp_cli_dialog_is_over (&dialog))
    return;

  mcp_cli_hold_status_line (TRUE);
  mcp_cli_dialog_begin (&dialog);
  mcp_cli_print_styled (stderr, MCP_CLI_STYLE_BOLD, "%s", _ ("The server asks:"));
  mcp_cli_print (stderr, " %s\n", message != NULL ? message : "");

  if (!askers[kind](&dialog, inquiry, json_node_get_object (mcp_question_get_params (question))))
    {
      if (kind == MCP_QUESTION_KIND_SAMPLING)
        mcp_inquiry_decline (inquiry);
      else
        mcp_inquiry_answer (inquiry, cancel);
    }

  mcp_cli_hold_status_line (FALSE);
}

static gboolean
on_question (McpClient *client, McpInquiry *inquiry, gpointer user_data)
{
  McpCliAsker *self = user_data;

  if (mcp_question_get_kind (mcp_inquiry_get_question (inquiry)) != MCP_QUESTION_KIND_ROOTS)
    return self->thread != NULL && g_thread_pool_push (self->thread, g_object_ref (inquiry), NULL);

  if (self->roots != NULL)
    mcp_inquiry_answer (inquiry, self->roots);
  return self->roots != NULL;
}

static JsonNode *
build_roots (const char *const *paths)
{
  JsonNode *answer = mcp_json_parse ("{\"roots\": []}", -1, NULL);

  for (; *paths != NULL; paths++)
    {
      g_autoptr (GFile) file = g_file_new_for_path (*paths);
      g_autofree char *uri = g_file_get_uri (file);
      JsonObject *root = json_object_new ();

      json_object_set_string_member (root, "uri", uri);
      json_array_add_object_element (
          mcp_json_object_get_array (json_node_get_object (answer), "roots"), root);
    }

  return answer;
}

McpCliAsker *
mcp_cli_asker_new (McpClient *client, const char *const *roots)
{
  McpCliAsker *self = g_new0 (McpCliAsker, 1);

  self->client = g_object_ref (client);
  self->stopping = g_cancellable_new ();
  g_signal_connect (client, "question", G_CALLBACK (on_question), self);

  if (roots != NULL)
    {
      self->roots = build_roots (roots);
      mcp_client_accept_questions (client, MCP_QUESTION_KIND_ROOTS);
    }

  if (isatty (STDIN_FILENO) && isatty (STDERR_FILENO))
    {
      self->thread = g_thread_pool_new (ask, self, 1, FALSE, NULL);
      mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
      mcp_client_accept_questions (client, MCP_QUESTION_KIND_URL);
      mcp_client_accept_questions (client, MCP_QUESTION_KIND_SAMPLING);
    }

  return self;
}

void
mcp_cli_asker_free (McpCliAsker *self)
{
  g_signal_handlers_disconnect_by_data (self->client, self);
  g_cancellable_cancel (self->stopping);
  if (self->thread != NULL)
    g_thread_pool_free (self->thread, FALSE, TRUE);

  g_clear_pointer (&self->roots, json_node_unref);
  g_object_unref (self->stopping);
  g_object_unref (self->client);
  g_free (self);
}
