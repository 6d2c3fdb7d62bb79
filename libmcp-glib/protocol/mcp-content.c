/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-content-private.h"
#include "protocol/mcp-node-private.h"
#include "json/mcp-json-writer-private.h"

/**
 * McpContent:
 *
 * One block of a [class@Result]: text, an image, a sound, a resource or a link to one.
 *
 * Any kind is safe to send to any client. One whose revision has no audio gets it as an embedded
 * resource, and one whose revision has no links gets the URI as text.
 */

struct _McpContent
{
  GObject parent_instance;

  McpContentKind kind;
  McpRole role;
  char *text;        /* bare text, by far the commonest content, needs no JsonObject */
  JsonObject *block; /* anything else, as on the wire */

  /* What came from a peer, which can hold more than a JsonObject does. */
  McpJsonDocument *document;
  const McpJson *block_source; /* until the block is changed */
  const McpJson *resource_source;
};

G_DEFINE_ENUM_TYPE (McpContentKind,
                    mcp_content_kind,
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_UNKNOWN, "unknown"),
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_TEXT, "text"),
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_IMAGE, "image"),
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_AUDIO, "audio"),
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_LINK, "link"),
                    G_DEFINE_ENUM_VALUE (MCP_CONTENT_KIND_RESOURCE, "resource"))

G_DEFINE_ENUM_TYPE (McpRole,
                    mcp_role,
                    G_DEFINE_ENUM_VALUE (MCP_ROLE_USER, "user"),
                    G_DEFINE_ENUM_VALUE (MCP_ROLE_ASSISTANT, "assistant"))

G_DEFINE_FINAL_TYPE (McpContent, mcp_content, G_TYPE_OBJECT)

static const struct
{
  const char *type;
  const char *required[2]; /* strings */
} kinds[] = {
  [MCP_CONTENT_KIND_UNKNOWN] = { NULL },
  [MCP_CONTENT_KIND_TEXT] = { "text", { "text" } },
  [MCP_CONTENT_KIND_IMAGE] = { "image", { "data", "mimeType" } },
  [MCP_CONTENT_KIND_AUDIO] = { "audio", { "data", "mimeType" } },
  [MCP_CONTENT_KIND_LINK] = { "resource_link", { "uri", "name" } },
  [MCP_CONTENT_KIND_RESOURCE] = { "resource" },
};

static void
mcp_content_finalize (GObject *object)
{
  McpContent *self = MCP_CONTENT (object);

  g_free (self->text);
  g_clear_pointer (&self->block, json_object_unref);
  g_clear_pointer (&self->document, mcp_json_document_unref);

  G_OBJECT_CLASS (mcp_content_parent_class)->finalize (object);
}

static void
mcp_content_class_init (McpContentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_content_finalize;
}

static void
mcp_content_init (McpContent *self)
{
}

static JsonObject *
block_new (McpContent *self)
{
  JsonObject *block = json_object_new ();

  mcp_object_set_string (block, "type", kinds[self->kind].type);
  if (self->kind == MCP_CONTENT_KIND_TEXT)
    mcp_object_set_string (block, "text", mcp_content_get_text (self));

  return block;
}

static JsonObject *
ensure_block (McpContent *self)
{
  if (self->block == NULL)
    self->block = block_new (self);

  return self->block;
}

static McpContent *
content_new (McpContentKind kind)
{
  McpContent *self = g_object_new (MCP_TYPE_CONTENT, NULL);

  self->kind = kind;
  return self;
}

/* The object that has the text or the data, the URI and the MIME type. */
static JsonObject *
get_payload (McpContent *self)
{
  if (self->kind == MCP_CONTENT_KIND_RESOURCE)
    return mcp_json_object_get_object (self->block, "resource");

  return self->block;
}

static void
set_base64 (JsonObject *object, const char *key, GBytes *data)
{
  g_autofree char *encoded =
      g_base64_encode (g_bytes_get_data (data, NULL), g_bytes_get_size (data));

  json_object_set_string_member (object, key, encoded);
}

static McpContent *
media_new (McpContentKind kind, GBytes *data, const char *mime_type)
{
  McpContent *self = content_new (kind);

  set_base64 (ensure_block (self), "data", data);
  mcp_object_set_string (self->block, "mimeType", mime_type);

  return self;
}

static McpContent *
resource_new (const char *uri, const char *mime_type)
{
  McpContent *self = content_new (MCP_CONTENT_KIND_RESOURCE);
  JsonObject *resource = mcp_object_ensure_object (ensure_block (self), "resource");

  mcp_object_set_string (resource, "uri", uri);
  mcp_object_set_string (resource, "mimeType", mime_type);

  return self;
}

static gboolean
has_string (const McpJson *object, const char *key)
{
  return mcp_json_is (mcp_json_get (object, key), MCP_JSON_STRING);
}

static gboolean
check_resource (const McpJson *contents, GError **error)
{
  if (!has_string (contents, "uri") ||
      (!has_string (contents, "text") && !has_string (contents, "blob")))
    return mcp_set_invalid_data (
        error, "The contents of a resource need a string \"uri\", and \"text\" or \"blob\"");

  return TRUE;
}

static McpContentKind
find_kind (const char *type)
{
  for (McpContentKind kind = 0; kind < G_N_ELEMENTS (kinds); kind++)
    if (g_strcmp0 (type, kinds[kind].type) == 0)
      return kind;

  return MCP_CONTENT_KIND_UNKNOWN;
}

McpContent *
mcp_content_new_from_value (McpJsonDocument *document, const McpJson *block, GError **error)
{
  const char *type = mcp_json_get_string (block, "type");
  const char *text = mcp_json_get_string (block, "text");
  McpContentKind kind = find_kind (type);
  McpContent *self;

  if (type == NULL)
    {
      mcp_set_invalid_data (error, "A content block must be an object with a string \"type\"");
      return NULL;
    }

  if (kind == MCP_CONTENT_KIND_TEXT && text != NULL && block->length == 2 &&
      !mcp_json_get (block, "text")->has_half_pair)
    return mcp_content_new_text (text);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds[kind].required); i++)
    if (kinds[kind].required[i] != NULL && !has_string (block, kinds[kind].required[i]))
      {
        mcp_set_invalid_data (error, "A block of type \"%s\" needs a string \"%s\"", type,
                              kinds[kind].required[i]);
        return NULL;
      }

  if (kind == MCP_CONTENT_KIND_RESOURCE &&
      !check_resource (mcp_json_get (block, "resource"), error))
    return NULL;

  self = content_new (kind);
  self->block = mcp_object_new_from_value (block);
  self->document = mcp_json_document_ref (document);
  self->block_source = block;
  self->resource_source = mcp_json_get (block, "resource");
  return self;
}

McpContent *
mcp_content_new_from_resource_value (McpJsonDocument *document,
                                     const McpJson *contents,
                                     GError **error)
{
  McpContent *self;

  if (!check_resource (contents, error))
    return NULL;

  self = content_new (MCP_CONTENT_KIND_RESOURCE);
  json_object_set_member (ensure_block (self), "resource", mcp_json_to_node (contents));
  self->document = mcp_json_document_ref (document);
  self->resource_source = contents;
  return self;
}

void
mcp_content_add_resource (McpContent *self,
                          const char *default_uri,
                          const char *default_mime_type,
                          const char *key,
                          GString *out)
{
  gboolean is_link = self->kind == MCP_CONTENT_KIND_LINK;
  const char *mime_type = is_link ? "text/uri-list" : mcp_content_get_mime_type (self);
  const char *text = is_link ? mcp_content_get_uri (self) : mcp_content_get_text (self);
  const char *blob = mcp_json_object_get_string (self->block, "data");

  if (self->kind == MCP_CONTENT_KIND_RESOURCE)
    {
      if (self->resource_source != NULL)
        mcp_json_add_value (out, key, self->resource_source);
      else
        mcp_json_add_node (out, key, mcp_json_object_get (self->block, "resource"));
      return;
    }

  mcp_json_begin_object (out, key);
  mcp_json_add_string (out, "uri", default_uri != NULL ? default_uri : "about:blank");
  mcp_json_add_string (out, "mimeType", mime_type != NULL ? mime_type : default_mime_type);
  if (self->kind == MCP_CONTENT_KIND_TEXT && self->block_source != NULL)
    mcp_json_add_value (out, "text", mcp_json_get (self->block_source, "text"));
  else if (text == NULL && blob != NULL)
    mcp_json_add_string (out, "blob", blob);
  else
    mcp_json_add_string (out, "text", text != NULL ? text : "");
  mcp_json_end_object (out);
}

static void
add_text_block (const char *text, const char *key, GString *out)
{
  mcp_json_begin_object (out, key);
  mcp_json_add_string (out, "type", "text");
  mcp_json_add_string (out, "text", text);
  mcp_json_end_object (out);
}

void
mcp_content_add_block (McpContent *self, McpRevision revision, const char *key, GString *out)
{
  if (self->block == NULL)
    {
      add_text_block (mcp_content_get_text (self), key, out);
    }
  else if (self->kind == MCP_CONTENT_KIND_AUDIO && !mcp_revision_has (revision, MCP_HAS_AUDIO))
    {
      mcp_json_begin_object (out, key);
      mcp_json_add_string (out, "type", "resource");
      mcp_content_add_resource (self, "mcp-glib:audio", NULL, "resource", out);
      mcp_json_end_object (out);
    }
  else if (self->kind == MCP_CONTENT_KIND_LINK &&
           !mcp_revision_has (revision, MCP_HAS_RESOURCE_LINKS))
    {
      g_autofree char *text =
          g_strdup_printf ("Resource \"%s\": %s", mcp_json_object_get_string (self->block, "name"),
                           mcp_content_get_uri (self));

      add_text_block (text, key, out);
    }
  else if (self->kind == MCP_CONTENT_KIND_UNKNOWN)
    {
      /* No revision that we speak has it, and a client would refuse the whole result. */
      g_autoptr (GString) text = g_string_new (NULL);

      mcp_object_write (self->block, text);
      add_text_block (text->str, key, out);
    }
  else if (self->block_source != NULL)
    {
      mcp_json_add_value (out, key, self->block_source);
    }
  else
    {
      mcp_json_add_key (out, key);
      mcp_object_write (self->block, out);
    }
}

/**
 * mcp_content_new_text:
 * @text: the text; what is not UTF-8 is sent as U+FFFD
 *
 * Makes a block of text.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_text (const char *text)
{
  McpContent *self;

  g_return_val_if_fail (text != NULL, NULL);

  self = content_new (MCP_CONTENT_KIND_TEXT);
  self->text = g_strdup (text);
  return self;
}

/**
 * mcp_content_new_image:
 * @data: the image file
 * @mime_type: its type, such as `image/png`
 *
 * Makes an image block.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_image (GBytes *data, const char *mime_type)
{
  g_return_val_if_fail (data != NULL, NULL);
  g_return_val_if_fail (mime_type != NULL, NULL);

  return media_new (MCP_CONTENT_KIND_IMAGE, data, mime_type);
}

/**
 * mcp_content_new_audio:
 * @data: the sound file
 * @mime_type: its type, such as `audio/wav`
 *
 * Makes an audio block.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_audio (GBytes *data, const char *mime_type)
{
  g_return_val_if_fail (data != NULL, NULL);
  g_return_val_if_fail (mime_type != NULL, NULL);

  return media_new (MCP_CONTENT_KIND_AUDIO, data, mime_type);
}

/**
 * mcp_content_new_link:
 * @uri: the URI of a resource
 * @name: its name
 * @mime_type: (nullable): its type
 *
 * Makes a link to a resource that the client can read.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_link (const char *uri, const char *name, const char *mime_type)
{
  McpContent *self;

  g_return_val_if_fail (uri != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  self = content_new (MCP_CONTENT_KIND_LINK);
  mcp_object_set_string (ensure_block (self), "uri", uri);
  mcp_object_set_string (self->block, "name", name);
  mcp_object_set_string (self->block, "mimeType", mime_type);
  return self;
}

/**
 * mcp_content_new_text_resource:
 * @uri: the URI of the resource
 * @mime_type: (nullable): its type
 * @text: its contents
 *
 * Makes a block that holds a text resource.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_text_resource (const char *uri, const char *mime_type, const char *text)
{
  McpContent *self;

  g_return_val_if_fail (uri != NULL, NULL);
  g_return_val_if_fail (text != NULL, NULL);

  self = resource_new (uri, mime_type);
  mcp_object_set_string (get_payload (self), "text", text);
  return self;
}

/**
 * mcp_content_new_blob_resource:
 * @uri: the URI of the resource
 * @mime_type: (nullable): its type
 * @data: its contents
 *
 * Makes a block that holds a binary resource.
 *
 * Returns: (transfer full): new content
 */
McpContent *
mcp_content_new_blob_resource (const char *uri, const char *mime_type, GBytes *data)
{
  McpContent *self;

  g_return_val_if_fail (uri != NULL, NULL);
  g_return_val_if_fail (data != NULL, NULL);

  self = resource_new (uri, mime_type);
  set_base64 (get_payload (self), "blob", data);
  return self;
}

/**
 * mcp_content_new_from_json:
 * @block: a content block as the protocol has it
 * @error: return location for an error
 *
 * Makes content from a copy of @block. One of the wrong shape gives %G_IO_ERROR_INVALID_DATA.
 *
 * Returns: (transfer full): new content, or %NULL on error
 */
McpContent *
mcp_content_new_from_json (JsonNode *block, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (block != NULL, NULL);

  document = mcp_json_document_new_from_node (block);
  return mcp_content_new_from_value (document, mcp_json_document_get_root (document), error);
}

/**
 * mcp_content_get_kind:
 * @self: content
 *
 * Gets what the block holds.
 *
 * Returns: the kind
 */
McpContentKind
mcp_content_get_kind (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), MCP_CONTENT_KIND_UNKNOWN);

  return self->kind;
}

/**
 * mcp_content_get_text:
 * @self: content
 *
 * Gets the text of a text block or of a text resource.
 *
 * Returns: (nullable): the text, or %NULL for any other content
 */
const char *
mcp_content_get_text (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  if (self->text != NULL)
    return self->text;

  return self->block != NULL ? mcp_json_object_get_string (get_payload (self), "text") : "";
}

/**
 * mcp_content_dup_data:
 * @self: content
 *
 * Decodes an image, a sound or a binary resource.
 *
 * Returns: (transfer full) (nullable): the data, or %NULL for any other content
 */
GBytes *
mcp_content_dup_data (McpContent *self)
{
  const char *encoded;
  guchar *data;
  gsize size;

  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  encoded = mcp_json_object_get_string (get_payload (self),
                                        self->kind == MCP_CONTENT_KIND_RESOURCE ? "blob" : "data");
  if (encoded == NULL)
    return NULL;

  data = g_base64_decode (encoded, &size);
  return g_bytes_new_take (data, size);
}

/**
 * mcp_content_get_mime_type:
 * @self: content
 *
 * Gets the type of the data or of the resource.
 *
 * Returns: (nullable): the MIME type, if the block has one
 */
const char *
mcp_content_get_mime_type (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  return mcp_json_object_get_string (get_payload (self), "mimeType");
}

/**
 * mcp_content_get_uri:
 * @self: content
 *
 * Gets the URI of a link or of a resource.
 *
 * Returns: (nullable): the URI, or %NULL for any other content
 */
const char *
mcp_content_get_uri (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  return mcp_json_object_get_string (get_payload (self), "uri");
}

/**
 * mcp_content_get_annotations:
 * @self: content
 *
 * Gets the annotations.
 *
 * Returns: (transfer none) (nullable): the annotations, if there are any
 */
JsonNode *
mcp_content_get_annotations (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  return mcp_json_object_get (self->block, "annotations");
}

/**
 * mcp_content_set_annotations:
 * @self: content
 * @annotations: (nullable): an object with any of `audience`, `priority` and `lastModified`
 *
 * Tells the host whom the block is for and how much it matters. @annotations is copied.
 */
void
mcp_content_set_annotations (McpContent *self, JsonNode *annotations)
{
  g_return_if_fail (MCP_IS_CONTENT (self));
  g_return_if_fail (annotations == NULL || JSON_NODE_HOLDS_OBJECT (annotations));

  self->block_source = NULL;
  if (annotations != NULL)
    json_object_set_member (ensure_block (self), "annotations", mcp_node_copy (annotations));
  else if (self->block != NULL)
    json_object_remove_member (self->block, "annotations");
}

/**
 * mcp_content_get_role:
 * @self: content
 *
 * Gets who says the block in a prompt.
 *
 * Returns: the role
 */
McpRole
mcp_content_get_role (McpContent *self)
{
  g_return_val_if_fail (MCP_IS_CONTENT (self), MCP_ROLE_USER);

  return self->role;
}

/**
 * mcp_content_set_role:
 * @self: content
 * @role: the speaker
 *
 * Sets who says the block in a prompt, by default the user. Other results have no roles.
 */
void
mcp_content_set_role (McpContent *self, McpRole role)
{
  g_return_if_fail (MCP_IS_CONTENT (self));

  self->role = role;
}

/**
 * mcp_content_to_json:
 * @self: content
 *
 * Gets the block as the protocol has it.
 *
 * Returns: (transfer full): a new object
 */
JsonNode *
mcp_content_to_json (McpContent *self)
{
  g_autoptr (JsonObject) block = NULL;

  g_return_val_if_fail (MCP_IS_CONTENT (self), NULL);

  if (self->block != NULL)
    return mcp_object_to_node (self->block);

  block = block_new (self);
  return json_node_init_object (json_node_alloc (), block);
}
