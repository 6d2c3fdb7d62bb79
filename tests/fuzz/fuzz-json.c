/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whatever is read can be written, and reads back as the same value. */

#include "fuzz.h"
#include "json/mcp-json-private.h"

static char *
canonical (const McpJson *value)
{
  GString *text = g_string_new (NULL);

  mcp_json_write_canonical (text, value);
  return g_string_free (text, FALSE);
}

static McpJsonDocument *
read_back (const GString *text)
{
  g_autoptr (GError) error = NULL;
  McpJsonDocument *document =
      mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_TRUSTED, 0, &error);

  g_assert_no_error (error);
  g_assert_null (memchr (text->str, '\n', text->len));
  return document;
}

static void
round_trip (const char *data, gsize size, McpJsonFlags flags)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse (data, size, flags, 0, &error);
  g_autoptr (McpJsonDocument) again = NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  if (document == NULL)
    {
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return;
    }

  mcp_json_write (text, mcp_json_document_get_root (document));
  again = read_back (text);
  before = canonical (mcp_json_document_get_root (document));
  after = canonical (mcp_json_document_get_root (again));
  g_assert_cmpstr (before, ==, after);
  json_node_unref (mcp_json_to_node (mcp_json_document_get_root (document)));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GString) text = g_string_new (NULL);

  round_trip ((const char *) data, size, MCP_JSON_FLAGS_NONE);
  round_trip ((const char *) data, size, MCP_JSON_FLAGS_RELAXED);

  if (mcp_json_salvage_id ((const char *) data, size, text))
    mcp_json_document_unref (read_back (text));

  mcp_json_write_string (g_string_truncate (text, 0), (const char *) data, (gssize) size);
  mcp_json_document_unref (read_back (text));
  return 0;
}
