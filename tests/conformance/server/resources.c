/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static gboolean
read_binary (McpRequest *request, gpointer data, GError **error)
{
  g_autoptr (GBytes) png = fixture_new_png ();

  return fixture_return_contents (
      request, mcp_content_new_blob_resource (mcp_request_get_name (request), "image/png", png),
      NULL);
}

static gboolean
read_template (McpRequest *request, gpointer data, GError **error)
{
  const char *id = mcp_request_get_string (request, "id");
  g_autofree char *description = g_strconcat ("Data for ID: ", id, NULL);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autofree char *text = NULL;

  json_object_set_string_member (object, "id", id);
  json_object_set_boolean_member (object, "templateTest", TRUE);
  json_object_set_string_member (object, "data", description);
  text = mcp_json_to_string (node, FALSE);

  mcp_request_return_text (request, text);
  return TRUE;
}

/* Takes @resource. */
static void
add (McpServer *server,
     McpResource *resource,
     const char *description,
     McpHandler handler,
     const char *text)
{
  g_autoptr (GError) error = NULL;

  mcp_feature_set_description (MCP_FEATURE (resource), description);
  mcp_server_add_resource (server, resource, handler, (gpointer) text, NULL, &error);
  g_assert_no_error (error);
  g_object_unref (resource);
}

void
fixture_add_resources (McpServer *server)
{
  add (server, mcp_resource_new ("test://static-text", "text", "text/plain"), "A sentence",
       fixture_say, "This is the content of the static text resource.");
  add (server, mcp_resource_new ("test://static-binary", "binary", "image/png"), "A red pixel",
       read_binary, NULL);
  add (server, mcp_resource_new ("test://watched-resource", "watched", "text/plain"),
       "Something to subscribe to", fixture_say, "Nothing has changed.");
  add (server, mcp_resource_new_template ("test://template/{id}/data", "data", "application/json"),
       "The data of an id", read_template, NULL);
}
