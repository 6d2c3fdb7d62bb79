/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench-calls.h"

#include "json/mcp-json-private.h"

#define STAMP_SIZE 10
#define MAX_QUOTED 300

#define CLIENT_INFO "{\"name\":\"bench\",\"version\":\"1\"}"
#define STATELESS_META                                                     \
  "\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\"," \
  "\"io.modelcontextprotocol/clientInfo\":" CLIENT_INFO ","                \
  "\"io.modelcontextprotocol/clientCapabilities\":{}}"

void
bench_calls_init (BenchCalls *self, gboolean stateless)
{
  *self = (BenchCalls){ stateless, 1, g_hash_table_new (NULL, NULL), g_string_new (NULL) };
}

void
bench_calls_clear (BenchCalls *self)
{
  g_hash_table_unref (self->pending);
  g_string_free (self->text, TRUE);
}

void
bench_calls_set_text_size (BenchCalls *self, gsize size)
{
  g_string_set_size (self->text, size);
  memset (self->text->str, 'x', size);
}

static void
stamp_text (BenchCalls *self, guint id)
{
  for (int i = STAMP_SIZE - 1; i >= 0; i--, id /= 10)
    self->text->str[i] = (char) ('0' + id % 10);
}

void
bench_calls_write_greeting (BenchCalls *self, GString *out)
{
  g_string_append (out, "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":");
  g_string_append (out, self->stateless
                            ? "\"server/discover\",\"params\":{" STATELESS_META "}}\n"
                            : "\"initialize\",\"params\":{\"protocolVersion\":\"2025-11-25\","
                              "\"capabilities\":{},\"clientInfo\":" CLIENT_INFO "}}\n");
}

static guint
begin_call (BenchCalls *self, GString *out)
{
  MCP_JSON_APPEND (out, "{\"jsonrpc\":\"2.0\",\"id\":");
  mcp_json_write_integer (out, self->next_id);
  MCP_JSON_APPEND (out, ",\"method\":\"tools/call\",\"params\":{");
  if (self->stateless)
    MCP_JSON_APPEND (out, STATELESS_META ",");

  return self->next_id++;
}

void
bench_calls_write_echo (BenchCalls *self, GString *out)
{
  guint id = begin_call (self, out);

  g_hash_table_add (self->pending, GUINT_TO_POINTER (id));
  stamp_text (self, id);

  MCP_JSON_APPEND (out, "\"name\":\"echo\",\"arguments\":{\"text\":\"");
  mcp_json_append (out, self->text->str, self->text->len);
  MCP_JSON_APPEND (out, "\"}}}\n");
}

void
bench_calls_write_sleep (BenchCalls *self, GString *out)
{
  begin_call (self, out);
  MCP_JSON_APPEND (out, "\"name\":\"sleep\",\"arguments\":{\"ms\":3600000}}}\n");
}

gboolean
bench_refuse (const char *reply, gsize length, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "wrong reply: %.*s",
               (int) MIN (length, MAX_QUOTED), reply);

  return FALSE;
}

gboolean
bench_calls_check_greeting (const char *reply, gsize length, GError **error)
{
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (reply, length, MCP_JSON_FLAGS_NONE, 0, NULL);

  if (document == NULL || mcp_json_get (mcp_json_document_get_root (document), "result") == NULL)
    return bench_refuse (reply, length, error);

  return TRUE;
}

gboolean
bench_calls_check_echo (BenchCalls *self, const char *reply, gsize length, GError **error)
{
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (reply, length, MCP_JSON_FLAGS_NONE, 0, NULL);
  McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;
  McpJson *result = mcp_json_get (root, "result");
  McpJson *content = mcp_json_get (result, "content");
  gint64 id;

  if (!mcp_json_as_integer (mcp_json_get (root, "id"), &id) ||
      !g_hash_table_remove (self->pending, GUINT_TO_POINTER (id)) ||
      mcp_json_get_boolean (result, "isError") || !mcp_json_is (content, MCP_JSON_ARRAY) ||
      content->length != 1)
    return bench_refuse (reply, length, error);

  stamp_text (self, (guint) id);

  return g_strcmp0 (mcp_json_get_string (content->children, "text"), self->text->str) == 0 ||
         bench_refuse (reply, length, error);
}
