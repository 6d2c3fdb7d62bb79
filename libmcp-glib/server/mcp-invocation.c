/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-invocation-private.h"

void
mcp_invocation_read (McpInvocation *self,
                     McpJsonDocument *document,
                     const McpMessage *message,
                     McpReplySink *sink)
{
  const McpJson *root = mcp_json_document_get_root (document);

  self->sink = mcp_reply_sink_hold (sink);
  self->caller = g_strdup (sink->caller);
  self->scopes = g_strdup (sink->scopes);
  self->document = self->meta_document = mcp_json_document_ref (document);
  self->size =
      mcp_json_document_get_size (document) / (root->kind == MCP_JSON_ARRAY ? root->length : 1);
  self->id = message->id;
  self->params = message->params;
  self->meta = mcp_json_get (message->params, "_meta");
}

void
mcp_invocation_clear (McpInvocation *self)
{
  g_clear_pointer (&self->arguments_node, json_node_unref);
  g_clear_pointer (&self->idempotency_key, g_free);
  g_clear_pointer (&self->arguments_document, mcp_json_document_unref);
  g_clear_object (&self->feature);
  g_clear_pointer (&self->handshake, mcp_json_document_unref);
  g_clear_pointer (&self->scopes, g_free);
  g_clear_pointer (&self->caller, g_free);
  g_clear_object (&self->peer);
  g_clear_pointer (&self->document, mcp_json_document_unref);
  g_clear_pointer (&self->services, mcp_services_release);
}

void
mcp_invocation_copy_client (McpInvocation *self, const McpInvocation *other)
{
  self->revision = other->revision;
  self->reply_revision = other->reply_revision;
  g_set_object (&self->peer, other->peer);
  self->caller = g_strdup (other->caller);
  self->scopes = g_strdup (other->scopes);
  self->meta_document = other->meta_document;
  self->meta = other->meta;
  self->capabilities = other->capabilities;
  self->client_info = other->client_info;
  self->log_level = other->log_level;
  self->depth = other->depth;
}

void
mcp_invocation_copy_subject (McpInvocation *self, const McpInvocation *other)
{
  self->document = mcp_json_document_ref (other->document);
  self->size = other->size;
  self->method = other->method;
  self->id = other->id;
  self->params = other->params;
  self->name = other->name;
  g_set_object (&self->feature, other->feature);
  self->arguments = other->arguments;
  self->has_other_arguments = other->has_other_arguments;
  self->idempotency_key = g_strdup (other->idempotency_key);
}

void
mcp_invocation_take_arguments (McpInvocation *self, McpJsonDocument *document)
{
  g_clear_pointer (&self->arguments_document, mcp_json_document_unref);
  self->arguments_document = document;
  self->arguments = mcp_json_document_get_root (document);
}

char *
mcp_invocation_dup_id (const McpInvocation *self)
{
  GString *id = g_string_new (NULL);

  mcp_json_document_write_source (self->document, self->id, id);
  return g_string_free (id, FALSE);
}

char *
mcp_invocation_dup_digest (const McpInvocation *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->caller != NULL)
    mcp_json_write_string (text, self->caller, -1);
  g_string_append (text, self->method->name);
  mcp_json_write_string (text, self->name, -1);
  mcp_json_write_canonical (text, self->arguments);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}
