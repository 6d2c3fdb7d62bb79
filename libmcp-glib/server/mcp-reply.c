/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-result-private.h"
#include "server/mcp-request-private.h"
#include "json/mcp-json-writer-private.h"

void
mcp_reply_begin (McpReply *self, McpRequest *request, GString *buffer)
{
  MCP_JSON_APPEND (buffer, "{\"jsonrpc\":\"2.0\",\"id\":");
  mcp_json_document_write_source (request->document, request->id, buffer);
  MCP_JSON_APPEND (buffer, ",\"result\":{");

  *self = (McpReply){ .text = buffer, .result_offset = buffer->len - 1 };
}

void
mcp_reply_clear (McpReply *self)
{
  if (self->text != NULL)
    g_string_free (g_steal_pointer (&self->text), TRUE);
  g_clear_pointer (&self->error, g_error_free);
  g_clear_pointer (&self->meta, g_free);
}

static inline void
separate (GString *text)
{
  if (text->str[text->len - 1] != '{')
    MCP_JSON_APPEND (text, ",");
}

void
mcp_reply_add_cache_hints (McpReply *self, McpRequest *request, double ttl, gboolean shared)
{
  if (!mcp_revision_has (mcp_request_reply_revision (request), MCP_HAS_STATELESS))
    return;

  MCP_JSON_APPEND (self->text, ",\"ttlMs\":");
  mcp_json_write_integer (self->text, mcp_seconds_to_span (ttl) / G_TIME_SPAN_MILLISECOND);
  g_string_append (self->text,
                   shared ? ",\"cacheScope\":\"public\"" : ",\"cacheScope\":\"private\"");
}

void
mcp_reply_end_result (McpReply *self, McpRequest *request)
{
  gboolean stateless = mcp_revision_has (request->revision, MCP_HAS_STATELESS);
  GString *text = self->text;

  if (stateless)
    {
      separate (text);
      if (self->result_type == NULL)
        MCP_JSON_APPEND (text, "\"resultType\":\"complete\"");
      else
        g_string_append_printf (text, "\"resultType\":\"%s\"", self->result_type);
    }

  if (stateless || self->meta != NULL)
    {
      separate (text);
      MCP_JSON_APPEND (text, "\"_meta\":{");
      if (self->meta != NULL)
        g_string_append (text, self->meta);
      if (stateless)
        {
          separate (text);
          MCP_JSON_APPEND (text, "\"" MCP_META_SERVER_INFO "\":");
          mcp_json_append (text, request->server->info->str, request->server->info->len);
        }
      MCP_JSON_APPEND (text, "}");
    }

  MCP_JSON_APPEND (text, "}");
}

/* A result that came from another server still carries that server's name. */
static char *
dup_meta_members (JsonObject *meta)
{
  g_autoptr (GString) members = g_string_new (NULL);
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  json_object_iter_init_ordered (&iter, meta);
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_str_equal (key, MCP_META_SERVER_INFO))
      {
        if (members->len > 0)
          MCP_JSON_APPEND (members, ",");
        mcp_json_write_string (members, key, -1);
        MCP_JSON_APPEND (members, ":");
        mcp_json_write_node (members, value);
      }

  return members->len > 0 ? g_string_free (g_steal_pointer (&members), FALSE) : NULL;
}

void
mcp_reply_set_result (McpReply *self, McpRequest *request, McpResult *result)
{
  JsonObject *meta = mcp_result_get_meta (result);
  McpRevision revision = mcp_request_reply_revision (request);
  double ttl = 0;
  gboolean shared = FALSE;

  if (request->method->kind == MCP_REQUEST_KIND_COMPLETION)
    {
      MCP_JSON_APPEND (self->text, "\"completion\":");
      mcp_json_write (self->text, mcp_json_get (mcp_result_peek_source (result), "completion"));
    }
  else if (request->method->kind == MCP_REQUEST_KIND_CUSTOM)
    {
      McpJsonDocument *document;

      MCP_JSON_FOREACH (member, mcp_result_peek_source (result)
                                    ?: mcp_result_peek_structured (result, &document))
        if (!g_str_equal (member->key, "_meta") && !g_str_equal (member->key, "resultType"))
          mcp_json_add_member (self->text, member);
    }
  else if (request->method->kind == MCP_REQUEST_KIND_RESOURCE)
    {
      const char *mime_type = MCP_IS_RESOURCE (request->feature)
                                  ? mcp_resource_get_mime_type (MCP_RESOURCE (request->feature))
                                  : NULL;

      mcp_result_write (result, MCP_RESULT_SHAPE_RESOURCE, revision, request->name, mime_type,
                        self->text);

      /* What a person's answers went into is not for a cache, and what takes a scope is not for one
       * that others share. */
      if (request->root->rounds != NULL || !mcp_result_get_cache (result, &ttl, &shared))
        mcp_reply_add_cache_hints (self, request, 0, FALSE);
      else
        mcp_reply_add_cache_hints (self, request, ttl, shared && request->feature->scopes == NULL);
    }
  else
    {
      mcp_result_write (result,
                        request->method->kind == MCP_REQUEST_KIND_TOOL ? MCP_RESULT_SHAPE_TOOL
                                                                       : MCP_RESULT_SHAPE_PROMPT,
                        revision, NULL, NULL, self->text);
    }

  self->is_error = mcp_result_get_is_error (result);
  self->meta = meta != NULL ? dup_meta_members (meta) : NULL;
}
