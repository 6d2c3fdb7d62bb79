/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes a value as the body of a request.
 *
 * JSON has no bytes, so a file is an object with "text" or "base64", and perhaps "filename" and
 * "content_type". */

#include "config.h"

#include "http-body.h"

#include <libsoup/soup.h>

#include "http-json.h"

#define BASE64_DIGITS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"
#define OCTET_STREAM "application/octet-stream"

typedef GBytes *(*WriteFunc) (const HttpBodyFormat *self,
                              JsonNode *value,
                              char **content_type,
                              GError **error);

static void
field_free (gpointer data)
{
  g_free (((HttpField *) data)->content_type);
  g_free (data);
}

HttpBodyFormat *
http_body_format_new (const char *media_type)
{
  HttpBodyFormat *self = g_new0 (HttpBodyFormat, 1);

  self->media_type = g_strdup (media_type);
  self->syntax = http_media_type_get_syntax (media_type);
  self->fields = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, field_free);
  self->xml_shapes = g_ptr_array_new_with_free_func ((GDestroyNotify) http_xml_shape_free);
  return self;
}

void
http_body_format_free (HttpBodyFormat *self)
{
  g_clear_object (&self->schema);
  g_ptr_array_unref (self->xml_shapes);
  g_hash_table_unref (self->fields);
  g_free (self->media_type);
  g_free (self);
}

HttpField *
http_body_format_add_field (HttpBodyFormat *self, const char *name)
{
  HttpField *field = g_new0 (HttpField, 1);

  g_hash_table_insert (self->fields, g_strdup (name), field);
  return field;
}

G_GNUC_PRINTF (2, 3)
static gpointer
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, format, arguments));
  va_end (arguments);
  return NULL;
}

static GBytes *
take_text (char *text)
{
  return text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* Whether @value has the members of a file and no others. */
static gboolean
has_file_members (JsonNode *value)
{
  static const char *const members[] = { "filename", "content_type", "text", "base64", NULL };
  g_autoptr (GList) keys = http_json_list_keys (mcp_json_node_get_object (value));

  for (GList *l = keys; l != NULL; l = l->next)
    if (!g_strv_contains (members, l->data))
      return FALSE;

  return keys != NULL;
}

/* {"text": …} alone is too common a value to be taken for a file where JSON could be meant. */
static gboolean
is_file (JsonNode *value)
{
  JsonObject *object = mcp_json_node_get_object (value);

  return has_file_members (value) && (mcp_json_object_get_string (object, "filename") != NULL ||
                                      mcp_json_object_get_string (object, "base64") != NULL);
}

static gboolean
holds_file (JsonNode *value)
{
  JsonObject *object = mcp_json_node_get_object (value);
  g_autoptr (GList) keys = http_json_list_keys (object);

  for (GList *l = keys; l != NULL; l = l->next)
    {
      JsonNode *member = mcp_json_object_get (object, l->data);
      JsonArray *items = mcp_json_node_get_array (member);

      if (is_file (mcp_json_array_get_length (items) > 0 ? json_array_get_element (items, 0)
                                                         : member))
        return TRUE;
    }

  return FALSE;
}

/* g_base64_decode() passes over what is not Base64, and drops a last group without padding. */
static GBytes *
decode_base64 (const char *text, GError **error)
{
  g_autoptr (GString) digits = g_string_sized_new (strlen (text));
  gsize size = 0;

  while (*text != '\0')
    {
      gsize length = strspn (text, BASE64_DIGITS);

      g_string_append_len (digits, text, length);
      text += length + strspn (text + length, "\r\n");
      if (length == 0 && strspn (text, BASE64_DIGITS) == 0)
        break;
    }

  if (text[strspn (text, "=\r\n")] != '\0' || digits->len % 4 == 1)
    return refuse (error, "The \"base64\" of a file is not Base64. Give plain text as \"text\".");

  while (digits->len % 4 != 0)
    g_string_append_c (digits, '=');
  if (digits->len > 0)
    g_base64_decode_inplace (digits->str, &size);

  return g_string_free_to_bytes (g_string_truncate (g_steal_pointer (&digits), size));
}

static GBytes *
read_file (JsonObject *file, GError **error)
{
  const char *text = mcp_json_object_get_string (file, "text");
  const char *base64 = mcp_json_object_get_string (file, "base64");

  if ((text == NULL) == (base64 == NULL))
    return refuse (error, "A file needs its content, as either \"text\" or \"base64\".");

  return text != NULL ? g_bytes_new (text, strlen (text)) : decode_base64 (base64, error);
}

/* A document may give a range or a list, which cannot be sent. */
static gboolean
is_single_type (const char *type)
{
  return type != NULL && strpbrk (type, "*,") == NULL;
}

/* Takes @text, and converts it if the media type names another charset than UTF-8. */
static GBytes *
encode_text (const HttpBodyFormat *self, char *text, GError **error)
{
  const char *semicolon = strchr (self->media_type, ';');
  g_autoptr (GHashTable) parameters = soup_header_parse_semi_param_list (semicolon ?: "");
  const char *charset = g_hash_table_lookup (parameters, "charset");
  g_autofree char *utf8 = text;
  char *converted;
  gsize size;

  if (utf8 == NULL || charset == NULL || g_ascii_strcasecmp (charset, "utf-8") == 0)
    return take_text (g_steal_pointer (&utf8));

  converted = g_convert (utf8, -1, charset, "UTF-8", NULL, &size, NULL);
  if (converted == NULL)
    return refuse (error, "The body is sent in %s, which lacks one of its characters.", charset);

  return g_bytes_new_take (converted, size);
}

static GBytes *
write_json (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  return encode_text (self, mcp_json_to_string (value, FALSE), error);
}

/* A string as it is. Anything else is written as JSON, which is also YAML. */
static GBytes *
write_text (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  return encode_text (self, mcp_json_node_dup_text (value), error);
}

static GBytes *
write_bytes (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  JsonObject *file = mcp_json_node_get_object (value);
  const char *type;

  if (!has_file_members (value))
    return write_text (self, value, content_type, error);

  if ((type = mcp_json_object_get_string (file, "content_type")) != NULL)
    {
      g_free (*content_type);
      *content_type = g_strdup (type);
    }

  return read_file (file, error);
}

static GBytes *
write_xml (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  JsonObject *object = mcp_json_node_get_object (value);
  g_autoptr (GList) keys = http_json_list_keys (object);

  if (mcp_json_node_get_string (value) != NULL)
    return write_text (self, value, content_type, error);
  if (self->xml_shapes->len > 0)
    return encode_text (self, http_xml_write ("body", self->xml_shapes->pdata[0], value, error),
                        error);
  if (keys == NULL || keys->next != NULL)
    return refuse (error, "An XML body must be text, or an object whose one member is the root.");

  return encode_text (
      self, http_xml_write (keys->data, NULL, mcp_json_object_get (object, keys->data), error),
      error);
}

static gboolean
append_field (const HttpBodyFormat *self,
              GString *form,
              const char *name,
              JsonNode *value,
              GError **error)
{
  const HttpField *field = g_hash_table_lookup (self->fields, name);
  JsonArray *items = mcp_json_node_get_array (value);
  HttpStyle style = { HTTP_STYLE_DEEP_OBJECT };

  if (field != NULL && field->has_style)
    style = field->style;
  else if (field != NULL && field->content_type != NULL &&
           http_media_type_get_syntax (field->content_type) == HTTP_SYNTAX_JSON)
    style.kind = HTTP_STYLE_JSON;
  else if (!self->brackets && mcp_json_node_get_object (value) != NULL)
    style.kind = HTTP_STYLE_JSON;
  else if (!self->brackets && mcp_json_array_get_length (items) > 0 &&
           mcp_json_node_get_object (json_array_get_element (items, 0)) != NULL)
    {
      for (guint i = 0; i < mcp_json_array_get_length (items); i++)
        {
          g_autofree char *text = mcp_json_node_dup_text (json_array_get_element (items, i));

          http_query_append (form, name, text);
        }
      return TRUE;
    }

  return http_style_append_to_query (&style, form, name, value, error);
}

static GBytes *
write_form (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  JsonObject *object = mcp_json_node_get_object (value);
  g_autoptr (GList) names = http_json_list_keys (object);
  g_autoptr (GString) form = g_string_new (NULL);

  if (mcp_json_node_get_string (value) != NULL)
    return write_text (self, value, content_type, error);
  if (object == NULL)
    return refuse (error, "The body is sent as a form, so it must be an object.");

  for (GList *l = names; l != NULL; l = l->next)
    if (!json_object_get_null_member (object, l->data) &&
        !append_field (self, form, l->data, mcp_json_object_get (object, l->data), error))
      return NULL;

  return g_string_free_to_bytes (g_steal_pointer (&form));
}

static gboolean
fits_on_a_line (const char *text)
{
  for (; text != NULL && *text != '\0'; text++)
    if (g_ascii_iscntrl (*text))
      return FALSE;

  return TRUE;
}

/* Takes @content, which is NULL after an error. @filename and @type are nullable. */
static gboolean
append_part (SoupMultipart *parts,
             const char *name,
             const char *filename,
             const char *type,
             GBytes *content,
             GError **error)
{
  g_autoptr (GBytes) bytes = content;

  if (bytes == NULL)
    return FALSE;

  /* libsoup writes these into the headers of the part unchecked. */
  if (!fits_on_a_line (name) || !fits_on_a_line (filename) || !fits_on_a_line (type))
    {
      refuse (error, "The name, filename or content_type of a part has a control character.");
      return FALSE;
    }

  soup_multipart_append_form_file (parts, name, filename, type, bytes);
  return TRUE;
}

static gboolean
append_value (SoupMultipart *parts,
              const char *name,
              const char *type,
              JsonNode *value,
              GError **error)
{
  JsonObject *file = mcp_json_node_get_object (value);

  if (JSON_NODE_HOLDS_NULL (value))
    return TRUE;

  if (is_file (value))
    return append_part (parts, name, mcp_json_object_get_string (file, "filename") ?: name,
                        mcp_json_object_get_string (file, "content_type") ?: type ?: OCTET_STREAM,
                        read_file (file, error), error);

  if (type == NULL && !http_json_is_scalar (value))
    type = "application/json";
  return append_part (parts, name, NULL, type, take_text (mcp_json_node_dup_text (value)), error);
}

static gboolean
append_styled_parts (SoupMultipart *parts,
                     const HttpStyle *style,
                     const char *name,
                     JsonNode *value,
                     GError **error)
{
  g_autoptr (GString) query = g_string_new (NULL);
  g_auto (GStrv) pairs = NULL;

  if (!http_style_append_to_query (style, query, name, value, error))
    return FALSE;

  pairs = http_query_split (query->str);
  for (char **pair = pairs; *pair != NULL; pair += 2)
    if (!append_part (parts, pair[0], NULL, NULL, take_text (g_strdup (pair[1])), error))
      return FALSE;

  return TRUE;
}

static gboolean
append_member (const HttpBodyFormat *self,
               SoupMultipart *parts,
               const char *name,
               JsonNode *value,
               GError **error)
{
  const HttpField *field = g_hash_table_lookup (self->fields, name);
  const char *type =
      field != NULL && is_single_type (field->content_type) ? field->content_type : NULL;
  JsonArray *items = mcp_json_node_get_array (value);
  gboolean has_file =
      is_file (mcp_json_array_get_length (items) > 0 ? json_array_get_element (items, 0) : value);

  if (field != NULL && field->has_style && !has_file && !JSON_NODE_HOLDS_NULL (value))
    return append_styled_parts (parts, &field->style, name, value, error);
  if (items == NULL ||
      (!has_file && type != NULL && http_media_type_get_syntax (type) == HTTP_SYNTAX_JSON))
    return append_value (parts, name, type, value, error);

  for (guint i = 0; i < mcp_json_array_get_length (items); i++)
    if (!append_value (parts, name, type, json_array_get_element (items, i), error))
      return FALSE;

  return TRUE;
}

static GBytes *
write_multipart (const HttpBodyFormat *self, JsonNode *value, char **content_type, GError **error)
{
  JsonObject *object = mcp_json_node_get_object (value);
  g_autoptr (GList) names = http_json_list_keys (object);
  g_autofree char *essence = http_media_type_dup_essence (self->media_type);
  g_autoptr (SoupMultipart) parts =
      soup_multipart_new (is_single_type (essence) ? essence : SOUP_FORM_MIME_TYPE_MULTIPART);
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  GBytes *body;

  /* A manifest may spell out the parts, with a boundary of its own. */
  if (mcp_json_node_get_string (value) != NULL && strstr (self->media_type, "boundary=") != NULL)
    return write_text (self, value, content_type, error);
  if (object == NULL)
    return refuse (error, "The body is sent in parts, so it must be an object.");

  for (GList *l = names; l != NULL; l = l->next)
    if (!append_member (self, parts, l->data, mcp_json_object_get (object, l->data), error))
      return NULL;

  soup_multipart_to_message (parts, headers, &body);
  g_free (*content_type);
  *content_type = g_strdup (soup_message_headers_get_one (headers, "Content-Type"));
  return body;
}

GBytes *
http_body_format_write (const HttpBodyFormat *self,
                        JsonNode *value,
                        char **content_type,
                        GError **error)
{
  static const struct
  {
    WriteFunc write;
    const char *in_place_of_range;
  } syntaxes[] = {
    [HTTP_SYNTAX_JSON] = { write_json, "application/json" },
    [HTTP_SYNTAX_FORM] = { write_form, SOUP_FORM_MIME_TYPE_URLENCODED },
    [HTTP_SYNTAX_MULTIPART] = { write_multipart, SOUP_FORM_MIME_TYPE_MULTIPART },
    [HTTP_SYNTAX_XML] = { write_xml, "application/xml" },
    [HTTP_SYNTAX_YAML] = { write_text, "application/yaml" },
    [HTTP_SYNTAX_TEXT] = { write_text, "text/plain" },
    [HTTP_SYNTAX_BYTES] = { write_bytes, OCTET_STREAM },
  };

  *content_type =
      g_strdup (strchr (self->media_type, '*') == NULL ? self->media_type
                                                       : syntaxes[self->syntax].in_place_of_range);
  return syntaxes[self->syntax].write (self, value, content_type, error);
}

static gboolean
fits (const HttpBodyFormat *self, JsonNode *value, GError **error)
{
  return self->schema == NULL || mcp_schema_validate (self->schema, value, error);
}

static const HttpBodyFormat *
choose_by_type (GPtrArray *formats, const char *wanted, JsonNode *value, GError **error)
{
  for (guint i = 0; i < formats->len; i++)
    {
      const HttpBodyFormat *format = g_ptr_array_index (formats, i);
      g_autoptr (GError) mismatch = NULL;

      if (!g_str_equal (format->media_type, wanted))
        continue;
      if (!fits (format, value, &mismatch))
        return refuse (error, "The body does not fit %s: %s", wanted, mismatch->message);
      return format;
    }

  return refuse (error, "The body cannot be sent as %s.", wanted);
}

const HttpBodyFormat *
http_body_format_choose (GPtrArray *formats, const char *wanted, JsonNode *value, GError **error)
{
  const HttpBodyFormat *best = NULL;

  if (wanted != NULL)
    return choose_by_type (formats, wanted, value, error);

  for (guint i = 0; i < formats->len; i++)
    {
      const HttpBodyFormat *format = g_ptr_array_index (formats, i);

      /* A file fits most schemas for JSON too, since they allow unknown members. */
      gboolean carries_file = (format->syntax == HTTP_SYNTAX_MULTIPART && holds_file (value)) ||
                              (format->syntax == HTTP_SYNTAX_BYTES && is_file (value));

      if ((best != NULL && !carries_file) || !fits (format, value, NULL))
        continue;
      if (carries_file)
        return format;
      best = format;
    }

  return best ?: g_ptr_array_index (formats, 0);
}
