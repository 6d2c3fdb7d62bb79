/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-reply.h"

#include "http-json.h"

#define EXCERPT_CHARACTERS 2000
#define DECLARATION_BYTES 1024
#define UTF8_BOM "\xef\xbb\xbf"

typedef struct
{
  GBytes *body;
  const char *data;
  gsize size;
  char *type;    /* in lower case, without parameters */
  char *charset; /* nullable */
} Reply;

static void
reply_init (Reply *self, McpUpstreamCall *call)
{
  g_autoptr (GHashTable) parameters = NULL;
  const char *type = soup_message_headers_get_content_type (
      mcp_upstream_call_get_response_headers (call), &parameters);

  self->body = mcp_upstream_call_get_response_body (call);
  self->data = g_bytes_get_data (self->body, &self->size);
  self->type = g_ascii_strdown (
      type != NULL && g_str_is_ascii (type) ? type : "application/octet-stream", -1);
  self->charset =
      parameters != NULL ? g_strdup (g_hash_table_lookup (parameters, "charset")) : NULL;
}

static void
reply_clear (Reply *self)
{
  g_free (self->type);
  g_free (self->charset);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reply, reply_clear)

static gboolean
is_media (const Reply *self, const char *prefix)
{
  return g_str_has_prefix (self->type, prefix) && !g_str_has_suffix (self->type, "+xml");
}

static gboolean
is_text (const Reply *self)
{
  return g_str_has_prefix (self->type, "text/") || g_str_has_suffix (self->type, "xml") ||
         http_media_type_is_json (self->type) || g_utf8_validate_len (self->data, self->size, NULL);
}

/* The charset that the text is in, or NULL for UTF-8. */
static char *
find_charset (const Reply *self)
{
  g_autoptr (GRegex) declaration = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (self->size >= 2 &&
      (memcmp (self->data, "\xff\xfe", 2) == 0 || memcmp (self->data, "\xfe\xff", 2) == 0))
    return g_strdup ("UTF-16");
  if (self->charset != NULL)
    return g_strdup (self->charset);
  if (g_utf8_validate_len (self->data, self->size, NULL))
    return NULL;

  /* HTML and XML may name it themselves. */
  declaration =
      g_regex_new ("(?:charset|encoding)=[\"']?([\\w-]+)", G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  if (g_regex_match_full (declaration, self->data, MIN (self->size, DECLARATION_BYTES), 0, 0,
                          &match, NULL))
    return g_match_info_fetch (match, 1);

  return NULL;
}

/* Valid UTF-8 without NUL. */
static GString *
decode_text (const Reply *self)
{
  g_autofree char *charset = find_charset (self);
  g_autofree char *converted = NULL;
  g_autofree char *valid = NULL;
  gsize size = 0;

  if (charset != NULL)
    converted = g_convert (self->data, self->size, "UTF-8", charset, NULL, &size, NULL);

  valid = converted != NULL ? g_utf8_make_valid (converted, size)
                            : g_utf8_make_valid (self->data, self->size);
  return g_string_new (g_str_has_prefix (valid, UTF8_BOM) ? valid + strlen (UTF8_BOM) : valid);
}

/* Takes the secrets out of the text, and returns its value if it is JSON. Where there is none the
 * text stays as it came, so that a model sees even the numbers that a double would round. */
static JsonNode *
redact_and_parse (const Reply *self, GString *text, HttpSecrets *secrets)
{
  g_autoptr (JsonNode) value = NULL;
  g_autoptr (GString) plain = NULL;
  g_autofree char *written = NULL;

  http_secrets_redact (secrets, text);
  if (http_media_type_is_json (self->type))
    value = mcp_json_parse (text->str, text->len, NULL);
  if (value == NULL || strchr (text->str, '\\') == NULL)
    return g_steal_pointer (&value);

  /* An escape such as \/ may have hidden one. */
  written = mcp_json_to_string (value, FALSE);
  plain = g_string_new (written);
  if (!http_secrets_redact (secrets, plain))
    return g_steal_pointer (&value);

  g_string_assign (text, plain->str);
  return mcp_json_parse (text->str, text->len, NULL);
}

static void
add_text (McpResult *result, const Reply *reply, HttpSecrets *secrets)
{
  g_autoptr (GString) text = decode_text (reply);
  g_autoptr (JsonNode) value = redact_and_parse (reply, text, secrets);

  mcp_result_add_text (result, text->str);
  if (value != NULL)
    mcp_result_set_structured (result, value);
}

static void
add_status (McpResult *result, McpUpstreamCall *call, HttpSecrets *secrets)
{
  const char *location =
      soup_message_headers_get_one (mcp_upstream_call_get_response_headers (call), "Location");
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "HTTP status %u, with no content.", mcp_upstream_call_get_status (call));
  if (location != NULL && g_str_is_ascii (location))
    g_string_append_printf (text, " Location: %s", location);

  http_secrets_redact (secrets, text);
  mcp_result_add_text (result, text->str);
}

McpResult *
http_reply_to_result (McpUpstreamCall *call, const char *uri, HttpSecrets *secrets)
{
  McpResult *result = mcp_result_new ();
  g_autoptr (McpContent) content = NULL;
  g_auto (Reply) reply = { NULL };

  reply_init (&reply, call);

  if (reply.size == 0)
    add_status (result, call, secrets);
  else if (is_media (&reply, "image/"))
    content = mcp_content_new_image (reply.body, reply.type);
  else if (is_media (&reply, "audio/"))
    content = mcp_content_new_audio (reply.body, reply.type);
  else if (is_text (&reply))
    add_text (result, &reply, secrets);
  else
    content = mcp_content_new_blob_resource (uri, reply.type, reply.body);

  if (content != NULL)
    mcp_result_add (result, content);

  return result;
}

char *
http_reply_dup_excerpt (McpUpstreamCall *call, HttpSecrets *secrets)
{
  g_auto (Reply) reply = { NULL };
  g_autoptr (GString) text = NULL;
  g_autoptr (JsonNode) value = NULL;

  if (mcp_upstream_call_get_status (call) == 0)
    return NULL;

  reply_init (&reply, call);
  if (reply.size == 0 || !is_text (&reply))
    return NULL;

  text = decode_text (&reply);
  value = redact_and_parse (&reply, text, secrets);
  if (g_utf8_strlen (text->str, text->len) > EXCERPT_CHARACTERS)
    {
      g_string_truncate (text,
                         g_utf8_offset_to_pointer (text->str, EXCERPT_CHARACTERS) - text->str);
      g_string_append (text, "…");
    }

  return g_string_free (g_steal_pointer (&text), FALSE);
}
