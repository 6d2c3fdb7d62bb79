/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-content-private.h"
#include "protocol/mcp-node-private.h"
#include "protocol/mcp-result-private.h"
#include "json/mcp-json-writer-private.h"

/**
 * McpResult:
 *
 * What a tool, a resource or a prompt gives back: a list of [class@Content], and for a tool
 * perhaps a structured value too.
 *
 * The same blocks become a tool's `content`, a resource's `contents` or a prompt's `messages`.
 * Text and images that answer a read take the URI that was read.
 *
 * A result that no longer changes can be read from any thread, and sent any number of times.
 */

/* These keys of _meta speak of one connection, so they must not be passed on to another. */
#define PROTOCOL_META_PREFIX "io.modelcontextprotocol/"

/* In seconds; in milliseconds it is still an integer that every peer can read. */
#define MAX_TTL 1e12

struct _McpResult
{
  GObject parent_instance;

  GPtrArray *contents;
  char *description;
  JsonObject *meta;
  double ttl; /* negative without a cache hint */
  gboolean shared;
  gboolean is_error;
  McpResultShape shape;

  /* A document, unlike a JsonNode, is safe to share between threads and keeps numbers exact. */
  McpJsonDocument *structured_document;
  McpJson *structured;
  JsonNode *structured_node; /* built on demand */

  /* What came from the peer, until something is changed. */
  McpJsonDocument *source_document;
  const McpJson *source;
};

G_DEFINE_FINAL_TYPE (McpResult, mcp_result, G_TYPE_OBJECT)

static void
clear_structured (McpResult *self)
{
  self->structured = NULL;
  g_clear_pointer (&self->structured_document, mcp_json_document_unref);
  g_clear_pointer (&self->structured_node, json_node_unref);
}

static void
forget_source (McpResult *self)
{
  self->source = NULL;
  g_clear_pointer (&self->source_document, mcp_json_document_unref);
}

static void
mcp_result_finalize (GObject *object)
{
  McpResult *self = MCP_RESULT (object);

  g_ptr_array_unref (self->contents);
  g_free (self->description);
  g_clear_pointer (&self->meta, json_object_unref);
  clear_structured (self);
  forget_source (self);

  G_OBJECT_CLASS (mcp_result_parent_class)->finalize (object);
}

static void
mcp_result_class_init (McpResultClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_result_finalize;
}

static void
mcp_result_init (McpResult *self)
{
  self->contents = g_ptr_array_new_with_free_func (g_object_unref);
  self->ttl = -1;
}

static McpContent *
read_message (McpJsonDocument *document, const McpJson *message, GError **error)
{
  McpContent *content =
      mcp_content_new_from_value (document, mcp_json_get (message, "content"), error);

  if (content != NULL && g_strcmp0 (mcp_json_get_string (message, "role"), "assistant") == 0)
    mcp_content_set_role (content, MCP_ROLE_ASSISTANT);

  return content;
}

static const struct
{
  const char *member;
  McpContent *(*read) (McpJsonDocument *document, const McpJson *item, GError **error);
} shapes[] = {
  [MCP_RESULT_SHAPE_TOOL] = { "content", mcp_content_new_from_value },
  [MCP_RESULT_SHAPE_RESOURCE] = { "contents", mcp_content_new_from_resource_value },
  [MCP_RESULT_SHAPE_PROMPT] = { "messages", read_message },
};

static gboolean
read_contents (McpResult *self, McpJsonDocument *document, const McpJson *result, GError **error)
{
  for (McpResultShape shape = 0; shape < G_N_ELEMENTS (shapes); shape++)
    {
      const McpJson *items = mcp_json_get (result, shapes[shape].member);

      if (items == NULL || items->kind == MCP_JSON_NULL)
        continue;

      if (items->kind != MCP_JSON_ARRAY)
        return mcp_set_invalid_data (error, "\"%s\" must be an array", shapes[shape].member);

      MCP_JSON_FOREACH (item, items)
        {
          McpContent *content = shapes[shape].read (document, item, error);

          if (content == NULL)
            return FALSE;
          g_ptr_array_add (self->contents, content);
        }

      self->shape = shape;
      break;
    }

  return TRUE;
}

static void
read_meta (McpResult *self, const McpJson *meta)
{
  if (!mcp_json_is (meta, MCP_JSON_OBJECT))
    return;

  MCP_JSON_FOREACH (member, meta)
    if (!g_str_has_prefix (member->key, PROTOCOL_META_PREFIX))
      {
        if (self->meta == NULL)
          self->meta = json_object_new ();
        json_object_set_member (self->meta, member->key, mcp_json_to_node (member));
      }
}

McpResult *
mcp_result_new_from_value (McpJsonDocument *document, const McpJson *result, GError **error)
{
  g_autoptr (McpResult) self = mcp_result_new ();
  double ttl;

  if (!mcp_json_is (result, MCP_JSON_OBJECT))
    {
      mcp_set_invalid_data (error, "A result must be an object");
      return NULL;
    }

  if (!read_contents (self, document, result, error))
    return NULL;

  read_meta (self, mcp_json_get (result, "_meta"));
  self->description = g_strdup (mcp_json_get_string (result, "description"));
  self->is_error = mcp_json_get_boolean (result, "isError");

  self->structured = mcp_json_get (result, "structuredContent");
  if (self->structured != NULL)
    self->structured_document = mcp_json_document_ref (document);

  if (mcp_json_as_double (mcp_json_get (result, "ttlMs"), &ttl))
    {
      self->ttl = CLAMP (ttl / 1000, 0, MAX_TTL);
      self->shared = g_strcmp0 (mcp_json_get_string (result, "cacheScope"), "public") == 0;
    }

  self->source_document = mcp_json_document_ref (document);
  self->source = result;

  return g_steal_pointer (&self);
}

McpJson *
mcp_result_peek_structured (McpResult *self, McpJsonDocument **document)
{
  *document = self->structured_document;
  return self->structured;
}

const McpJson *
mcp_result_peek_source (McpResult *self)
{
  return self->source;
}

static void
add_content (McpContent *content,
             McpResultShape shape,
             McpRevision revision,
             const char *uri,
             const char *mime_type,
             GString *out)
{
  switch (shape)
    {
    case MCP_RESULT_SHAPE_TOOL:
      mcp_content_add_block (content, revision, NULL, out);
      break;
    case MCP_RESULT_SHAPE_RESOURCE:
      mcp_content_add_resource (content, uri, mime_type, NULL, out);
      break;
    case MCP_RESULT_SHAPE_PROMPT:
      mcp_json_begin_object (out, NULL);
      mcp_json_add_string (
          out, "role", mcp_content_get_role (content) == MCP_ROLE_ASSISTANT ? "assistant" : "user");
      mcp_content_add_block (content, revision, "content", out);
      mcp_json_end_object (out);
      break;
    }
}

void
mcp_result_write (McpResult *self,
                  McpResultShape shape,
                  McpRevision revision,
                  const char *uri,
                  const char *mime_type,
                  GString *out)
{
  mcp_json_begin_array (out, shapes[shape].member);
  for (guint i = 0; i < self->contents->len; i++)
    add_content (self->contents->pdata[i], shape, revision, uri, mime_type, out);

  if (self->contents->len == 0 && self->structured != NULL)
    {
      g_autofree char *text = mcp_result_dup_structured_text (self);
      g_autoptr (McpContent) twin = mcp_content_new_text (text);

      add_content (twin, shape, revision, uri, mime_type != NULL ? mime_type : "application/json",
                   out);
    }
  mcp_json_end_array (out);

  if (shape == MCP_RESULT_SHAPE_PROMPT)
    mcp_json_add_string (out, "description", self->description);
  if (shape != MCP_RESULT_SHAPE_TOOL)
    return;

  if (mcp_revision_has (revision, mcp_json_is (self->structured, MCP_JSON_OBJECT)
                                      ? MCP_HAS_STRUCTURED_CONTENT
                                      : MCP_HAS_ANY_STRUCTURED_CONTENT))
    mcp_json_add_value (out, "structuredContent", self->structured);
  if (self->is_error)
    mcp_json_add_boolean (out, "isError", TRUE);
}

/**
 * mcp_result_new:
 *
 * Makes an empty result.
 *
 * Returns: (transfer full): a new result
 */
McpResult *
mcp_result_new (void)
{
  return g_object_new (MCP_TYPE_RESULT, NULL);
}

/**
 * mcp_result_new_from_json:
 * @result: the result of `tools/call`, `resources/read` or `prompts/get`
 * @error: return location for an error
 *
 * Makes a result from a copy of @result. One of the wrong shape gives %G_IO_ERROR_INVALID_DATA.
 *
 * Returns: (transfer full): a new result, or %NULL on error
 */
McpResult *
mcp_result_new_from_json (JsonNode *result, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (result != NULL, NULL);

  document = mcp_json_document_new_from_node (result);
  return mcp_result_new_from_value (document, mcp_json_document_get_root (document), error);
}

/**
 * mcp_result_new_from_json_text:
 * @json: the text of a result
 * @error: return location for an error
 *
 * Is [ctor@Result.new_from_json] for languages that have a JSON writer of their own. Unlike a
 * [struct@Json.Node], the text can hold U+0000.
 *
 * Returns: (transfer full): a new result, or %NULL on error
 *
 * Since: 1.2
 */
McpResult *
mcp_result_new_from_json_text (const char *json, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (json != NULL, NULL);

  document = mcp_json_document_parse (json, strlen (json), MCP_JSON_FLAGS_NONE, 0, error);
  if (document == NULL)
    return NULL;

  return mcp_result_new_from_value (document, mcp_json_document_get_root (document), error);
}

/**
 * mcp_result_add:
 * @self: a result
 * @content: (transfer none): a block
 *
 * Appends a block.
 */
void
mcp_result_add (McpResult *self, McpContent *content)
{
  g_return_if_fail (MCP_IS_RESULT (self));
  g_return_if_fail (MCP_IS_CONTENT (content));

  forget_source (self);
  g_ptr_array_add (self->contents, g_object_ref (content));
}

/**
 * mcp_result_add_text:
 * @self: a result
 * @text: the text
 *
 * Appends a block of text.
 */
void
mcp_result_add_text (McpResult *self, const char *text)
{
  g_return_if_fail (MCP_IS_RESULT (self));
  g_return_if_fail (text != NULL);

  forget_source (self);
  g_ptr_array_add (self->contents, mcp_content_new_text (text));
}

/**
 * mcp_result_get_contents:
 * @self: a result
 *
 * Gets the blocks.
 *
 * Returns: (transfer none) (element-type McpContent): the blocks, in order
 */
GPtrArray *
mcp_result_get_contents (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  return self->contents;
}

/**
 * mcp_result_dup_text:
 * @self: a result
 *
 * Joins the text of all blocks, with a newline between two. A result that has only a structured
 * value gives that, as JSON.
 *
 * Returns: (transfer full): the text, which is empty if there is none
 */
char *
mcp_result_dup_text (McpResult *self)
{
  const char *separator = "";
  GString *joined;

  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  if (self->contents->len == 0 && self->structured != NULL)
    return mcp_result_dup_structured_text (self);

  joined = g_string_new (NULL);
  for (guint i = 0; i < self->contents->len; i++)
    {
      const char *text = mcp_content_get_text (self->contents->pdata[i]);

      if (text != NULL)
        {
          g_string_append (joined, separator);
          g_string_append (joined, text);
          separator = "\n";
        }
    }

  return g_string_free (joined, FALSE);
}

/**
 * mcp_result_get_structured:
 * @self: a result
 *
 * Gets the structured value, which must not be changed. Its numbers are 64-bit integers and
 * doubles; [method@Result.dup_structured_text] has every digit.
 *
 * Returns: (transfer none) (nullable): the value, if there is one
 */
JsonNode *
mcp_result_get_structured (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  if (self->structured != NULL && g_once_init_enter (&self->structured_node))
    g_once_init_leave (&self->structured_node,
                       mcp_json_to_node_full (self->structured, MCP_JSON_KEEP_NOTHING));

  return self->structured_node;
}

/**
 * mcp_result_dup_structured_text:
 * @self: a result
 *
 * Gets the structured value as JSON text, with each number as it was written.
 *
 * Returns: (transfer full) (nullable): the text, if there is a structured value
 *
 * Since: 1.2
 */
char *
mcp_result_dup_structured_text (McpResult *self)
{
  GString *text;

  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  if (self->structured == NULL)
    return NULL;

  text = g_string_new (NULL);
  mcp_json_write (text, self->structured);
  return g_string_free (text, FALSE);
}

/**
 * mcp_result_set_structured:
 * @self: a result
 * @structured: (nullable): any value; it is copied
 *
 * Sets the value that programs read. If the result has no blocks, the value is also sent as
 * text, for the hosts that show a model nothing else.
 */
void
mcp_result_set_structured (McpResult *self, JsonNode *structured)
{
  g_return_if_fail (MCP_IS_RESULT (self));

  mcp_result_take_structured (
      self, structured != NULL ? mcp_json_document_new_from_node (structured) : NULL);
}

void
mcp_result_take_structured (McpResult *self, McpJsonDocument *document)
{
  forget_source (self);
  clear_structured (self);
  self->structured_document = document;
  self->structured = document != NULL ? mcp_json_document_get_root (document) : NULL;
}

/**
 * mcp_result_get_is_error:
 * @self: a result
 *
 * Tells whether the tool reported a failure.
 *
 * Returns: whether the result describes a failure
 */
gboolean
mcp_result_get_is_error (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), FALSE);

  return self->is_error;
}

/**
 * mcp_result_set_is_error:
 * @self: a result
 * @is_error: whether the result describes a failure
 *
 * Marks a tool's result as a failure, which the model reads and can act on.
 */
void
mcp_result_set_is_error (McpResult *self, gboolean is_error)
{
  g_return_if_fail (MCP_IS_RESULT (self));

  forget_source (self);
  self->is_error = !!is_error;
}

/**
 * mcp_result_get_description:
 * @self: a result
 *
 * Gets the description of a prompt's result.
 *
 * Returns: (nullable): the description
 */
const char *
mcp_result_get_description (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  return self->description;
}

/**
 * mcp_result_set_description:
 * @self: a result
 * @description: (nullable): the description
 *
 * Describes a prompt's result. Other results have no description.
 */
void
mcp_result_set_description (McpResult *self, const char *description)
{
  char *copy;

  g_return_if_fail (MCP_IS_RESULT (self));

  copy = g_strdup (description);
  forget_source (self);
  g_free (self->description);
  self->description = copy;
}

/**
 * mcp_result_get_meta:
 * @self: a result
 *
 * Gets the members of `_meta`, without those that a peer sent for the protocol's own use.
 *
 * Returns: (transfer none) (nullable): the members, or %NULL if there are none
 */
JsonObject *
mcp_result_get_meta (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  return self->meta != NULL && json_object_get_size (self->meta) > 0 ? self->meta : NULL;
}

/**
 * mcp_result_set_meta_member:
 * @self: a result
 * @key: a key with a prefix of your own, such as `org.example/trace`
 * @value: (nullable): a value to copy, or %NULL to remove the key
 *
 * Sets a member of `_meta`, which is for the host and not for the model.
 */
void
mcp_result_set_meta_member (McpResult *self, const char *key, JsonNode *value)
{
  g_return_if_fail (MCP_IS_RESULT (self));
  g_return_if_fail (key != NULL);

  forget_source (self);
  if (self->meta == NULL)
    self->meta = json_object_new ();

  if (value != NULL)
    json_object_set_member (self->meta, key, mcp_node_copy (value));
  else
    json_object_remove_member (self->meta, key);
}

/**
 * mcp_result_get_cache:
 * @self: a result
 * @ttl: (out) (optional): for how many seconds the result stays fresh; 0 without a hint
 * @shared: (out) (optional): whether a cache may give it to other callers
 *
 * Gets the cache hint.
 *
 * Returns: whether the result has one
 */
gboolean
mcp_result_get_cache (McpResult *self, double *ttl, gboolean *shared)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), FALSE);

  if (ttl != NULL)
    *ttl = MAX (self->ttl, 0);
  if (shared != NULL)
    *shared = self->shared;

  return self->ttl >= 0;
}

/**
 * mcp_result_set_cache:
 * @self: a result
 * @ttl: for how many seconds the result stays fresh
 * @shared: whether a cache may give it to other callers
 *
 * Lets clients cache what they read from a resource.
 */
void
mcp_result_set_cache (McpResult *self, double ttl, gboolean shared)
{
  g_return_if_fail (MCP_IS_RESULT (self));
  g_return_if_fail (ttl >= 0);

  forget_source (self);
  self->ttl = MIN (ttl, MAX_TTL);
  self->shared = !!shared;
}

static GString *
write_whole (McpResult *self)
{
  GString *text = g_string_new (NULL);

  if (self->source != NULL)
    {
      mcp_json_write (text, self->source);
      return text;
    }

  mcp_json_begin_object (text, NULL);
  mcp_result_write (self, self->shape, MCP_REVISION_LATEST, NULL, NULL, text);
  if (mcp_result_get_meta (self) != NULL)
    {
      mcp_json_add_key (text, "_meta");
      mcp_object_write (self->meta, text);
    }
  mcp_json_end_object (text);

  return text;
}

/**
 * mcp_result_to_json:
 * @self: a result
 *
 * Gets the result as the protocol has it. One that came from JSON and has not changed gives all
 * that came; one made with [ctor@Result.new] has the shape of a tool's result.
 *
 * Returns: (transfer full): a new object
 */
JsonNode *
mcp_result_to_json (McpResult *self)
{
  g_autoptr (GString) text = NULL;

  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  if (self->source != NULL)
    return mcp_json_to_node (self->source);

  text = write_whole (self);
  return mcp_node_new_from_output (text);
}

/**
 * mcp_result_dup_json_text:
 * @self: a result
 *
 * Is [method@Result.to_json] as text, with each number as it was written, and with the strings
 * that a [struct@Json.Node] cannot hold.
 *
 * Returns: (transfer full): the text of an object, on one line
 *
 * Since: 1.2
 */
char *
mcp_result_dup_json_text (McpResult *self)
{
  g_return_val_if_fail (MCP_IS_RESULT (self), NULL);

  return g_string_free (write_whole (self), FALSE);
}
