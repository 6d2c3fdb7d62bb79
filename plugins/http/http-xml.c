/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes a JSON value as XML. */

#include "config.h"

#include "http-xml.h"

#include "http-json.h"

#define NIL " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:nil=\"true\""

static const HttpXmlShape no_shape;

static gboolean write_element (GString *out,
                               const char *key,
                               const HttpXmlShape *shape,
                               JsonNode *value,
                               GError **error);

HttpXmlShape *
http_xml_shape_new (void)
{
  HttpXmlShape *self = g_new0 (HttpXmlShape, 1);

  self->keys = g_ptr_array_new_with_free_func (g_free);
  self->members = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
http_xml_shape_add_member (HttpXmlShape *self, const char *key, HttpXmlShape *member)
{
  char *copy = g_strdup (key);

  g_ptr_array_add (self->keys, copy);
  g_hash_table_insert (self->members, copy, member);
}

void
http_xml_shape_free (HttpXmlShape *self)
{
  g_hash_table_unref (self->members);
  g_ptr_array_unref (self->keys);
  g_free (self->name);
  g_free (self->prefix);
  g_free (self->namespace);
  g_free (self);
}

/* g_markup_escape_text() writes control characters that XML 1.0 forbids, and leaves the white space
 * that a parser would change. */
char *
http_xml_escape (const char *text, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      if (c < 0x80 && strchr ("<>&\"'\t\n\r", (int) c) != NULL)
        g_string_append_printf (out, "&#%u;", c);
      else if (c >= ' ' && c != 0xfffe && c != 0xffff)
        g_string_append_unichar (out, c);
      else
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "The body is sent as XML, which cannot hold the character U+%04X.", c);
          return NULL;
        }
    }

  return g_string_free (g_steal_pointer (&out), FALSE);
}

static gboolean
is_name (const char *text)
{
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (!g_unichar_isalpha (c) && c != '_' &&
          (p == text || (!g_unichar_isdigit (c) && strchr (".-:", *p) == NULL)))
        return FALSE;
    }

  return text[0] != '\0';
}

static char *
make_name (const char *key, const HttpXmlShape *shape, GError **error)
{
  g_autofree char *name =
      g_strconcat (shape->prefix ?: "", shape->prefix != NULL ? ":" : "", shape->name ?: key, NULL);

  if (is_name (name))
    return g_steal_pointer (&name);

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "The body is sent as XML, in which \"%s\" cannot be a name.", name);
  return NULL;
}

static gboolean
write_text (GString *out, const char *text, GError **error)
{
  g_autofree char *escaped = http_xml_escape (text, error);

  g_string_append (out, escaped ?: "");
  return escaped != NULL;
}

static gboolean
write_attribute (GString *out, const char *name, const char *text, GError **error)
{
  g_string_append_printf (out, " %s=\"", name);
  if (!write_text (out, text, error))
    return FALSE;

  g_string_append_c (out, '"');
  return TRUE;
}

/* Declares the namespace of @shape, unless the tag that begins at @tag has its prefix already. */
static gboolean
write_namespace (GString *out, gsize tag, const HttpXmlShape *shape, GError **error)
{
  g_autofree char *name =
      g_strconcat ("xmlns", shape->prefix != NULL ? ":" : NULL, shape->prefix, NULL);
  g_autofree char *declaration = g_strdup_printf (" %s=\"", name);

  return shape->namespace == NULL || strstr (out->str + tag, declaration) != NULL ||
         write_attribute (out, name, shape->namespace, error);
}

static const HttpXmlShape *
get_member_shape (const HttpXmlShape *shape, const char *key)
{
  const HttpXmlShape *member =
      shape->members != NULL ? g_hash_table_lookup (shape->members, key) : NULL;

  return member ?: &no_shape;
}

/* In the order of the schema, which an XML schema may insist on, and then the others. */
static GPtrArray *
list_keys (const HttpXmlShape *shape, JsonObject *object)
{
  g_autoptr (GList) given = http_json_list_keys (object);
  GPtrArray *keys = g_ptr_array_new ();

  for (guint i = 0; shape->keys != NULL && i < shape->keys->len; i++)
    if (mcp_json_object_get (object, shape->keys->pdata[i]) != NULL)
      g_ptr_array_add (keys, shape->keys->pdata[i]);

  for (GList *l = given; l != NULL; l = l->next)
    if (get_member_shape (shape, l->data) == &no_shape)
      g_ptr_array_add (keys, l->data);

  return keys;
}

static gboolean
write_items (GString *out,
             const char *key,
             const HttpXmlShape *shape,
             JsonArray *items,
             GError **error)
{
  for (guint i = 0; i < mcp_json_array_get_length (items); i++)
    if (!write_element (out, key, shape->items ?: &no_shape, json_array_get_element (items, i),
                        error))
      return FALSE;

  return TRUE;
}

static gboolean
write_attributes (GString *out,
                  gsize tag,
                  const HttpXmlShape *shape,
                  JsonObject *object,
                  GError **error)
{
  g_autoptr (GPtrArray) keys = list_keys (shape, object);

  for (guint i = 0; i < keys->len; i++)
    {
      const HttpXmlShape *member = get_member_shape (shape, keys->pdata[i]);
      JsonNode *value = mcp_json_object_get (object, keys->pdata[i]);
      g_autofree char *name = NULL;
      g_autofree char *text = NULL;

      if (!member->attribute || JSON_NODE_HOLDS_NULL (value))
        continue;

      text = mcp_json_node_dup_text (value);
      if ((name = make_name (keys->pdata[i], member, error)) == NULL ||
          (member->prefix != NULL && !write_namespace (out, tag, member, error)) ||
          !write_attribute (out, name, text, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
write_children (GString *out, const HttpXmlShape *shape, JsonObject *object, GError **error)
{
  g_autoptr (GPtrArray) keys = list_keys (shape, object);
  gboolean written = TRUE;

  for (guint i = 0; written && i < keys->len; i++)
    {
      const char *key = keys->pdata[i];
      const HttpXmlShape *member = get_member_shape (shape, key);
      JsonNode *value = mcp_json_object_get (object, key);

      if (member->attribute)
        continue;

      written = JSON_NODE_HOLDS_ARRAY (value) && !member->wrapped
                    ? write_items (out, key, member, json_node_get_array (value), error)
                    : write_element (out, key, member, value, error);
    }

  return written;
}

static gboolean
write_element (GString *out,
               const char *key,
               const HttpXmlShape *shape,
               JsonNode *value,
               GError **error)
{
  g_autofree char *name = make_name (key, shape, error);
  g_autofree char *text = http_json_is_scalar (value) ? mcp_json_node_dup_text (value) : NULL;
  JsonObject *object = mcp_json_node_get_object (value);
  gsize tag = out->len;

  if (name == NULL)
    return FALSE;

  g_string_append_printf (out, "<%s%s", name, JSON_NODE_HOLDS_NULL (value) ? NIL : "");
  if (!write_namespace (out, tag, shape, error) ||
      !write_attributes (out, tag, shape, object, error))
    return FALSE;

  g_string_append_c (out, '>');
  if (!write_text (out, text ?: "", error) || !write_children (out, shape, object, error) ||
      !write_items (out, shape->name ?: key, shape, mcp_json_node_get_array (value), error))
    return FALSE;

  g_string_append_printf (out, "</%s>", name);
  return TRUE;
}

char *
http_xml_write (const char *name, const HttpXmlShape *shape, JsonNode *value, GError **error)
{
  g_autoptr (GString) out = g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");

  if (!write_element (out, name, shape ?: &no_shape, value, error))
    return NULL;

  return g_string_free (g_steal_pointer (&out), FALSE);
}
