/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes a result and its content in each shape, for each revision. */

#include "config.h"

#include "protocol/mcp-content-private.h"
#include "protocol/mcp-node-private.h"
#include "protocol/mcp-result-private.h"

static void
write_text_block (const char *text, GString *out)
{
  MCP_JSON_APPEND (out, "{\"type\":\"text\",\"text\":");
  mcp_json_write_string (out, text, -1);
  MCP_JSON_APPEND (out, "}");
}

/* An item of the result of resources/read. Both defaults may be NULL. */
static void
write_resource (McpContent *self,
                const char *default_uri,
                const char *default_mime_type,
                GString *out)
{
  const char *mime_type = mcp_content_get_mime_type (self);
  const char *blob = mcp_object_get_string (self->block, "data");
  const char *text = mcp_content_get_text (self);

  if (self->kind == MCP_CONTENT_KIND_RESOURCE)
    {
      mcp_object_write (mcp_object_get_object (self->block, "resource"), out);
      return;
    }

  if (self->kind == MCP_CONTENT_KIND_LINK)
    {
      mime_type = "text/uri-list";
      text = mcp_content_get_uri (self);
    }

  MCP_JSON_APPEND (out, "{\"uri\":");
  mcp_json_write_string (out, default_uri != NULL ? default_uri : "about:blank", -1);

  if (mime_type != NULL || default_mime_type != NULL)
    {
      MCP_JSON_APPEND (out, ",\"mimeType\":");
      mcp_json_write_string (out, mime_type != NULL ? mime_type : default_mime_type, -1);
    }

  if (text == NULL && blob != NULL)
    {
      MCP_JSON_APPEND (out, ",\"blob\":");
      mcp_json_write_string (out, blob, -1);
    }
  else
    {
      MCP_JSON_APPEND (out, ",\"text\":");
      mcp_json_write_string (out, text != NULL ? text : "", -1);
    }

  MCP_JSON_APPEND (out, "}");
}

/* What @revision lacks becomes something that it has. */
static void
write_block (McpContent *self, McpRevision revision, GString *out)
{
  if (self->block == NULL)
    {
      write_text_block (mcp_content_get_text (self), out);
    }
  else if (self->kind == MCP_CONTENT_KIND_AUDIO && !mcp_revision_has (revision, MCP_HAS_AUDIO))
    {
      MCP_JSON_APPEND (out, "{\"type\":\"resource\",\"resource\":");
      write_resource (self, "mcp-glib:audio", NULL, out);
      MCP_JSON_APPEND (out, "}");
    }
  else if (self->kind == MCP_CONTENT_KIND_LINK &&
           !mcp_revision_has (revision, MCP_HAS_RESOURCE_LINKS))
    {
      g_autofree char *text =
          g_strdup_printf ("Resource \"%s\": %s", mcp_object_get_string (self->block, "name"),
                           mcp_content_get_uri (self));

      write_text_block (text, out);
    }
  else if (self->kind == MCP_CONTENT_KIND_UNKNOWN)
    {
      /* No revision that we speak has it, and a client would refuse the whole result. */
      g_autoptr (GString) text = g_string_new (NULL);

      mcp_object_write (self->block, text);
      write_text_block (text->str, out);
    }
  else
    {
      mcp_object_write (self->block, out);
    }
}

static void
write_contents (McpResult *self,
                McpResultShape shape,
                McpRevision revision,
                const char *uri,
                const char *mime_type,
                GString *out)
{
  for (guint i = 0; i < self->contents->len; i++)
    {
      McpContent *content = self->contents->pdata[i];

      if (i > 0)
        MCP_JSON_APPEND (out, ",");

      switch (shape)
        {
        case MCP_RESULT_SHAPE_TOOL:
          write_block (content, revision, out);
          break;
        case MCP_RESULT_SHAPE_RESOURCE:
          write_resource (content, uri, mime_type, out);
          break;
        case MCP_RESULT_SHAPE_PROMPT:
          g_string_append_printf (out, "{\"role\":\"%s\",\"content\":",
                                  content->role == MCP_ROLE_ASSISTANT ? "assistant" : "user");
          write_block (content, revision, out);
          MCP_JSON_APPEND (out, "}");
          break;
        }
    }
}

void
mcp_result_write (McpResult *self,
                  McpResultShape shape,
                  McpRevision revision,
                  const char *uri,
                  const char *mime_type,
                  GString *out)
{
  static const char *const openings[] = {
    [MCP_RESULT_SHAPE_TOOL] = "\"content\":[",
    [MCP_RESULT_SHAPE_RESOURCE] = "\"contents\":[",
    [MCP_RESULT_SHAPE_PROMPT] = "\"messages\":[",
  };

  g_string_append (out, openings[shape]);

  if (self->contents->len == 0 && self->structured != NULL)
    {
      g_autoptr (McpResult) twin = mcp_result_new ();
      g_autofree char *text = mcp_result_dup_text (self);

      mcp_result_add_text (twin, text);
      write_contents (twin, shape, revision, uri,
                      mime_type != NULL ? mime_type : "application/json", out);
    }
  else
    {
      write_contents (self, shape, revision, uri, mime_type, out);
    }

  MCP_JSON_APPEND (out, "]");

  if (shape == MCP_RESULT_SHAPE_PROMPT && self->description != NULL)
    {
      MCP_JSON_APPEND (out, ",\"description\":");
      mcp_json_write_string (out, self->description, -1);
    }

  if (shape == MCP_RESULT_SHAPE_TOOL && self->structured != NULL &&
      mcp_revision_has (revision, self->structured->kind == MCP_JSON_OBJECT
                                      ? MCP_HAS_STRUCTURED_CONTENT
                                      : MCP_HAS_ANY_STRUCTURED_CONTENT))
    {
      MCP_JSON_APPEND (out, ",\"structuredContent\":");
      mcp_json_write (out, self->structured);
    }

  if (shape == MCP_RESULT_SHAPE_TOOL && self->is_error)
    MCP_JSON_APPEND (out, ",\"isError\":true");
}
