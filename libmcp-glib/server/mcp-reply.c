/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-reply-private.h"

#include "protocol/mcp-result-private.h"
#include "json/mcp-json-writer-private.h"

void
mcp_reply_begin (McpReply *self, const McpInvocation *call)
{
  GString *text = mcp_services_in_context (call->services)
                      ? mcp_services_take_buffer (call->services)
                      : g_string_sized_new (256);

  mcp_json_begin_object (text, NULL);
  mcp_json_add_raw (text, "jsonrpc", "\"2.0\"");
  mcp_json_add_key (text, "id");
  mcp_json_document_write_source (call->document, call->id, text);
  mcp_json_begin_object (text, "result");

  *self = (McpReply){ .text = text, .result_offset = text->len - 1 };
}

void
mcp_reply_clear (McpReply *self)
{
  if (self->text != NULL)
    g_string_free (g_steal_pointer (&self->text), TRUE);
  g_clear_pointer (&self->error, g_error_free);
  g_clear_pointer (&self->meta, g_free);
}

void
mcp_reply_add_text (McpReply *self, const char *text)
{
  mcp_json_begin_array (self->text, "content");
  mcp_json_begin_object (self->text, NULL);
  mcp_json_add_raw (self->text, "type", "\"text\"");
  mcp_json_add_string (self->text, "text", text);
  mcp_json_end_object (self->text);
  mcp_json_end_array (self->text);
}

void
mcp_reply_add_cache_hints (McpReply *self, const McpInvocation *call, double ttl, gboolean shared)
{
  if (!mcp_revision_has (call->reply_revision, MCP_HAS_STATELESS))
    return;

  mcp_json_add_int (self->text, "ttlMs", mcp_seconds_to_span (ttl) / G_TIME_SPAN_MILLISECOND);
  mcp_json_add_string (self->text, "cacheScope", shared ? "public" : "private");
}

void
mcp_reply_end_result (McpReply *self, const McpInvocation *call)
{
  gboolean stateless = mcp_invocation_is_stateless (call);
  GString *text = self->text;

  if (stateless)
    mcp_json_add_string (text, "resultType", self->result_type ?: "complete");

  if (stateless || self->meta != NULL)
    {
      mcp_json_begin_object (text, "_meta");
      mcp_json_add_run (text, self->meta, -1);
      if (stateless)
        mcp_json_add_raw (text, MCP_META_SERVER_INFO, call->services->info->str);
      mcp_json_end_object (text);
    }

  mcp_json_end_object (text);
}

char *
mcp_reply_dup_result (const McpReply *self)
{
  GString *result = g_string_new (self->text->str + self->result_offset);

  if (self->meta != NULL)
    {
      mcp_json_begin_object (result, "_meta");
      mcp_json_add_run (result, self->meta, -1);
      mcp_json_end_object (result);
    }

  mcp_json_end_object (result);
  return g_string_free (result, FALSE);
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
      mcp_json_add_node (members, key, value);

  return members->len > 0 ? g_string_free (g_steal_pointer (&members), FALSE) : NULL;
}

static void
add_custom_members (McpReply *self, McpResult *result)
{
  McpJsonDocument *document;
  const McpJson *object =
      mcp_result_peek_source (result) ?: mcp_result_peek_structured (result, &document);

  MCP_JSON_FOREACH (member, object)
    if (!g_str_equal (member->key, "_meta") && !g_str_equal (member->key, "resultType"))
      mcp_json_add_member (self->text, member);
}

static void
add_contents (McpReply *self, const McpInvocation *call, McpResult *result, gboolean was_asked)
{
  const char *mime_type = MCP_IS_RESOURCE (call->feature)
                              ? mcp_resource_get_mime_type (MCP_RESOURCE (call->feature))
                              : NULL;
  double ttl = 0;
  gboolean shared = FALSE;

  mcp_result_write (result, MCP_RESULT_SHAPE_RESOURCE, call->reply_revision, call->name, mime_type,
                    self->text);

  /* What a person's answers went into is not for a cache, and what takes a scope is not for one
   * that others share. */
  if (!was_asked)
    mcp_result_get_cache (result, &ttl, &shared);
  mcp_reply_add_cache_hints (self, call, ttl,
                             shared && mcp_feature_get_scopes (call->feature) == NULL);
}

void
mcp_reply_set_result (McpReply *self,
                      const McpInvocation *call,
                      McpResult *result,
                      gboolean was_asked)
{
  JsonObject *meta = mcp_result_get_meta (result);

  switch (call->method->kind)
    {
    case MCP_REQUEST_KIND_TOOL:
      mcp_result_write (result, MCP_RESULT_SHAPE_TOOL, call->reply_revision, NULL, NULL,
                        self->text);
      break;
    case MCP_REQUEST_KIND_PROMPT:
      mcp_result_write (result, MCP_RESULT_SHAPE_PROMPT, call->reply_revision, NULL, NULL,
                        self->text);
      break;
    case MCP_REQUEST_KIND_RESOURCE:
      add_contents (self, call, result, was_asked);
      break;
    case MCP_REQUEST_KIND_COMPLETION:
      mcp_json_add_value (self->text, "completion",
                          mcp_json_get (mcp_result_peek_source (result), "completion"));
      break;
    case MCP_REQUEST_KIND_CUSTOM:
    case MCP_REQUEST_KIND_OTHER:
      add_custom_members (self, result);
    }

  self->is_error = mcp_result_get_is_error (result);
  self->meta = meta != NULL ? dup_meta_members (meta) : NULL;
}
