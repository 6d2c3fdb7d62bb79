/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-reply.h"

#include "http-media-type.h"
#include "text-encoding.h"

#define DECLARATION_BYTES 1024
#define DECLARATION                                                      \
  "(?:<meta\\s[^>]*charset|^<\\?xml\\s[^>]*encoding)\\s*=\\s*[\"']?\\s*" \
  "(?!utf-?(?:16|32))([\\w:.-]+)"

/* In lower case. @parameters is optional, and may be set to NULL. */
static char *
dup_type (McpUpstreamCall *call, GHashTable **parameters)
{
  const char *type = soup_message_headers_get_content_type (
      mcp_upstream_call_get_response_headers (call), parameters);

  return g_ascii_strdown (type != NULL && g_str_is_ascii (type) ? type : "application/octet-stream",
                          -1);
}

static gboolean
is_media (const char *type, const char *prefix)
{
  return g_str_has_prefix (type, prefix) && !g_str_has_suffix (type, "+xml");
}

static gboolean
is_text (const char *type, const char *label, const char *data, gsize size)
{
  HttpSyntax syntax = http_media_type_get_syntax (type);

  if (is_media (type, "image/") || is_media (type, "audio/"))
    return FALSE;
  if (syntax != HTTP_SYNTAX_BYTES && syntax != HTTP_SYNTAX_MULTIPART)
    return TRUE;

  /* Some servers put a charset on everything. */
  return g_utf8_validate_len (data, size, NULL) ||
         (label != NULL && g_ascii_strncasecmp (label, "utf", 3) != 0 &&
          g_ascii_strcasecmp (label, "binary") != 0 && memchr (data, '\0', size) == NULL);
}

/* HTML and XML may name their encoding themselves. As in a browser, a declaration that can be read
 * as ASCII does not count if it says UTF-16. */
static char *
find_declared_label (const char *type, const char *data, gsize size)
{
  g_autoptr (GRegex) declaration = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_str_has_suffix (type, "html") && !g_str_has_suffix (type, "xml"))
    return NULL;

  declaration = g_regex_new (DECLARATION, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  if (!g_regex_match_full (declaration, data, MIN (size, DECLARATION_BYTES), 0, 0, &match, NULL))
    return NULL;

  return g_match_info_fetch (match, 1);
}

static JsonNode *
parse (const GString *text)
{
  return mcp_json_parse_full (text->str, text->len, MCP_JSON_FLAGS_EXACT, NULL);
}

/* An escape such as \u002b can hide a secret. Only then is the text written anew. */
static void
redact_escaped (GString *text, const HttpSecrets *secrets)
{
  g_autoptr (JsonNode) value = NULL;
  g_autoptr (GString) plain = NULL;
  g_autofree char *written = NULL;

  if (strstr (text->str, "\\u") == NULL ||
      (value = mcp_json_parse_full (text->str, text->len,
                                    MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_RELAXED, NULL)) == NULL)
    return;

  written = mcp_json_to_string (value, FALSE);
  plain = g_string_new (written);
  if (http_secrets_redact (secrets, plain))
    g_string_assign (text, plain->str);
}

GString *
http_reply_dup_text (McpUpstreamCall *call,
                     const HttpSecrets *secrets,
                     gsize max_json,
                     JsonNode **json)
{
  g_autoptr (GHashTable) parameters = NULL;
  g_autofree char *type = dup_type (call, &parameters);
  g_autofree char *declared = NULL;
  g_autofree char *decoded = NULL;
  const char *label = parameters != NULL ? g_hash_table_lookup (parameters, "charset") : NULL;
  gsize size;
  const char *data = g_bytes_get_data (mcp_upstream_call_get_response_body (call), &size);
  GString *text;

  if (size == 0 || !is_text (type, label, data, size))
    return NULL;

  if (label == NULL)
    label = declared = find_declared_label (type, data, size);
  decoded = text_decode (data, size, label);
  text = g_string_new (decoded);
  http_secrets_redact (secrets, text);

  if (http_media_type_get_syntax (type) == HTTP_SYNTAX_JSON)
    {
      redact_escaped (text, secrets);
      if (text->len <= max_json)
        *json = parse (text);
    }

  return text;
}

McpContent *
http_reply_dup_content (McpUpstreamCall *call, const char *uri)
{
  GBytes *body = mcp_upstream_call_get_response_body (call);
  g_autofree char *type = dup_type (call, NULL);

  if (is_media (type, "image/"))
    return mcp_content_new_image (body, type);
  if (is_media (type, "audio/"))
    return mcp_content_new_audio (body, type);

  return mcp_content_new_blob_resource (uri, type, body);
}
