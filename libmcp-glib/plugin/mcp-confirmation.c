/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-confirmation-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-error.h"
#include "runtime/mcp-text-private.h"
#include "server/mcp-request-private.h"
#include "server/mcp-server-private.h"
#include "json/mcp-json-node.h"
#include "json/mcp-json.h"

/* After every other interceptor, so that none changes the arguments once they were shown. */
#define RANK "\xff"
#define EMPTY_FORM "{\"type\": \"object\", \"properties\": {}}"

/* On a tool, that it needs a yes; on a server, that it has the interceptor. */
static GQuark
get_mark (void)
{
  return g_quark_from_static_string ("mcp-confirmation");
}

/* Characters that cannot be seen, or that turn the text around, could hide what will be done. */
static char *
show_arguments (McpRequest *request)
{
  g_autofree char *text = mcp_request_dup_arguments_text (request);
  g_autoptr (JsonNode) node = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL);
  g_autofree char *indented = node != NULL ? mcp_json_to_string (node, TRUE) : NULL;

  return mcp_text_reveal (indented ?: text);
}

/* The user would be shown one value of a repeated key, and a proxied server may take the other. */
static gboolean
check_unambiguous (McpRequest *request, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  g_autoptr (GError) cause = NULL;

  if (call->arguments == NULL ||
      mcp_json_refuse_flaws (call->document, call->arguments, MCP_JSON_FLAW_REPEATED_KEY, &cause))
    return TRUE;

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, cause->message);
  return FALSE;
}

static gboolean
confirm (McpRequest *request, gpointer user_data, GError **error)
{
  g_autofree char *arguments = NULL;
  g_autofree char *message = NULL;
  g_autofree char *key = NULL;
  g_autoptr (McpQuestion) question = NULL;
  g_autoptr (JsonNode) answer = NULL;

  if (g_object_get_qdata (G_OBJECT (mcp_request_get_feature (request)), get_mark ()) == NULL)
    {
      mcp_request_proceed (request);
      return TRUE;
    }

  if (!check_unambiguous (request, error))
    return FALSE;

  arguments = show_arguments (request);
  message = g_strdup_printf (_ ("Run “%s” with these arguments?\n\n%s"),
                             mcp_request_get_name (request), arguments);
  question = mcp_question_new_form (message, EMPTY_FORM);
  if (!mcp_request_can_ask (request, question))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED,
                           "This tool needs the user's confirmation, and this client cannot ask "
                           "for it (it lacks the elicitation capability)");
      return FALSE;
    }

  /* With this key, a yes is to these words alone. */
  key = g_compute_checksum_for_string (G_CHECKSUM_SHA256, message, -1);
  answer = mcp_request_ask (request, key, question, error);
  if (answer == NULL)
    return FALSE;

  if (g_strcmp0 (mcp_json_object_get_string (json_node_get_object (answer), "action"), "accept") !=
      0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED,
                           "The user did not confirm this call");
      return FALSE;
    }

  mcp_request_proceed (request);
  return TRUE;
}

void
mcp_confirmation_require (McpServer *server, McpTool *tool)
{
  g_object_set_qdata (G_OBJECT (tool), get_mark (), GINT_TO_POINTER (TRUE));
  if (g_object_replace_qdata (G_OBJECT (server), get_mark (), NULL, GINT_TO_POINTER (TRUE), NULL,
                              NULL))
    mcp_server_add_ranked_interceptor (server, RANK, confirm, NULL, NULL);
}
