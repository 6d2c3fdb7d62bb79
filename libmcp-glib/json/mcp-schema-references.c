/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Dialects, identifiers, anchors and the references to them. Nothing is ever fetched. */

#include "config.h"

#include "json/mcp-schema-compiler-private.h"

/* The base of a root without an $id. */
#define DEFAULT_BASE "mcp-schema://root/"

static gboolean
refuse_keyword (McpSchemaCompiler *compiler,
                McpSchemaError code,
                const McpJson *keyword,
                const char *cause)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_json_write_excerpt (text, keyword->string, keyword->length);
  return mcp_schema_refuse (compiler, code, keyword, "is %s, which %s", text->str, cause);
}

static gboolean
choose_dialect (McpSchemaCompiler *compiler, McpSchemaNode *node, const McpJson *keyword)
{
  static const struct
  {
    const char *location;
    McpSchemaDialect dialect;
  } dialects[] = {
    { "://json-schema.org/draft/2020-12/schema", MCP_SCHEMA_2020_12 },
    { "://json-schema.org/draft-07/schema", MCP_SCHEMA_DRAFT_07 },
  };
  const char *uri = mcp_json_as_string (keyword);

  if (uri == NULL)
    return mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, keyword, "must be a URI");

  /* Either scheme, with or without an empty fragment: all four spellings are in use. */
  if (g_str_has_prefix (uri, "http"))
    uri += g_str_has_prefix (uri, "https") ? strlen ("https") : strlen ("http");

  for (guint i = 0; i < G_N_ELEMENTS (dialects); i++)
    {
      gsize length = strlen (dialects[i].location);

      if (g_str_has_prefix (uri, dialects[i].location) &&
          (uri[length] == '\0' || strcmp (uri + length, "#") == 0))
        {
          node->dialect = dialects[i].dialect;
          return TRUE;
        }
    }

  return refuse_keyword (compiler, MCP_SCHEMA_ERROR_UNSUPPORTED, keyword,
                         "is not a supported dialect (2020-12 or draft-07)");
}

/* Resolves @keyword against @base. @uri is set to NULL if there is only a fragment. */
static gboolean
split_uri (McpSchemaCompiler *compiler,
           const char *base,
           const McpJson *keyword,
           char **uri,
           char **fragment)
{
  const char *text = mcp_json_as_string (keyword);
  g_autofree char *location = NULL;
  const char *hash;

  if (text == NULL)
    return mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, keyword, "must be a URI");

  hash = text + strcspn (text, "#");
  *fragment = g_uri_unescape_string (*hash == '#' ? hash + 1 : "", NULL);

  if (hash > text)
    {
      if (!mcp_schema_compiler_spend (
              compiler, strlen (base) + g_hash_table_size (compiler->schema->resources)))
        return FALSE;
      location = g_strndup (text, (gsize) (hash - text));
      *uri = g_uri_resolve_relative (base, location, G_URI_FLAGS_ENCODED, NULL);
    }

  if (*fragment == NULL || (location != NULL && *uri == NULL))
    return refuse_keyword (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, keyword,
                           "is not a valid URI");

  return TRUE;
}

static void
add_resource (McpSchemaCompiler *compiler, McpSchemaNode *node, const char *uri)
{
  McpSchemaResource *resource = g_new (McpSchemaResource, 1);

  resource->uri = g_strdup (uri);
  resource->root = node;
  resource->anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  resource->dynamic_anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_hash_table_insert (compiler->schema->resources, resource->uri, resource);
  node->resource = resource;
}

void
mcp_schema_resource_free (McpSchemaResource *resource)
{
  g_hash_table_unref (resource->anchors);
  g_hash_table_unref (resource->dynamic_anchors);
  g_free (resource->uri);
  g_free (resource);
}

gboolean
mcp_schema_add_anchor (McpSchemaCompiler *compiler,
                       McpSchemaNode *node,
                       const McpJson *keyword,
                       const char *name,
                       gboolean dynamic)
{
  GHashTable *anchors = node->resource->anchors;
  McpSchemaNode *other;

  /* The names may all have the same hash. */
  if (!mcp_schema_compiler_spend (compiler, g_hash_table_size (anchors)))
    return FALSE;

  other = g_hash_table_lookup (anchors, name);
  if (other != NULL && other != node)
    return refuse_keyword (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, keyword,
                           "already names another subschema");

  g_hash_table_insert (anchors, g_strdup (name), node);
  if (dynamic)
    g_hash_table_insert (node->resource->dynamic_anchors, g_strdup (name), node);

  return TRUE;
}

/* Reads $schema and $id, which decide how the other keywords are read. */
gboolean
mcp_schema_identify (McpSchemaCompiler *compiler, McpSchemaNode *node)
{
  const McpJson *dialect = mcp_json_get (node->definition, "$schema");
  const McpJson *id = mcp_json_get (node->definition, "$id");
  const char *base = node->resource != NULL ? node->resource->uri : DEFAULT_BASE;
  g_autofree char *uri = NULL;
  g_autofree char *fragment = NULL;

  if (dialect != NULL && !choose_dialect (compiler, node, dialect))
    return FALSE;
  if (id != NULL && !mcp_schema_is_bare_reference (node) &&
      !split_uri (compiler, base, id, &uri, &fragment))
    return FALSE;

  if (uri != NULL && g_hash_table_contains (compiler->schema->resources, uri))
    {
      if (*fragment == '\0' || strcmp (uri, base) != 0)
        return refuse_keyword (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, id,
                               "already names another subschema");
    }
  else if (uri != NULL || node->resource == NULL)
    {
      add_resource (compiler, node, uri != NULL ? uri : base);
    }

  if (fragment == NULL || *fragment == '\0')
    return TRUE;
  if (node->dialect != MCP_SCHEMA_DRAFT_07)
    return refuse_keyword (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, id,
                           "has a fragment; 2020-12 has $anchor for that");

  return mcp_schema_add_anchor (compiler, node, id, fragment, FALSE);
}

/* One step of a JSON Pointer (RFC 6901). @token is unescaped in place. */
static const McpJson *
follow_token (const McpJson *container, char *token)
{
  char *out = token;
  guint64 index;

  if (container->kind == MCP_JSON_ARRAY)
    {
      const McpJson *item = container->children;

      if ((token[0] == '0' && token[1] != '\0') ||
          !g_ascii_string_to_unsigned (token, 10, 0, container->length, &index, NULL))
        return NULL;
      for (; index > 0; index--)
        item = item->next;
      return item;
    }

  for (const char *p = token; *p != '\0'; p++)
    {
      if (p[0] == '~' && (p[1] == '0' || p[1] == '1'))
        *out++ = *++p == '0' ? '~' : '/';
      else
        *out++ = *p;
    }

  return mcp_json_get_len (container, token, (gsize) (out - token));
}

/* Sets @target, to NULL if there is nothing at @pointer. */
static gboolean
follow_pointer (McpSchemaCompiler *compiler,
                McpSchemaNode *root,
                char *pointer,
                McpSchemaNode **target)
{
  const McpJson *value = root->definition;
  McpSchemaNode *parent = root;
  char *rest = *pointer == '/' ? pointer + 1 : NULL;

  while (rest != NULL && value != NULL)
    {
      McpSchemaNode *passed = g_hash_table_lookup (compiler->compiled, value);

      if (passed != NULL)
        parent = passed;
      if (!mcp_schema_compiler_spend (compiler, value->length / 4))
        return FALSE;
      value = follow_token (value, strsep (&rest, "/"));
    }

  /* A place under an unknown keyword, such as OpenAPI's components, is compiled only now. */
  *target = value != NULL ? mcp_schema_ensure_node (compiler, value, parent) : NULL;
  return value == NULL || *target != NULL;
}

gboolean
mcp_schema_resolve (McpSchemaCompiler *compiler, McpSchemaReference reference)
{
  McpSchemaResource *resource = reference.node->resource;
  g_autofree char *uri = NULL;
  g_autofree char *fragment = NULL;
  McpSchemaNode *target = NULL;
  McpSchemaNode *outermost;

  if (!split_uri (compiler, resource->uri, reference.keyword, &uri, &fragment))
    return FALSE;

  if (uri != NULL && (resource = g_hash_table_lookup (compiler->schema->resources, uri)) == NULL)
    return refuse_keyword (compiler, MCP_SCHEMA_ERROR_UNSUPPORTED, reference.keyword,
                           "is outside the schema; copy what it names into $defs");

  if (!mcp_schema_compiler_spend (compiler, g_hash_table_size (resource->anchors) / 4))
    return FALSE;

  if (*fragment != '\0' && *fragment != '/')
    target = g_hash_table_lookup (resource->anchors, fragment);
  else if (!follow_pointer (compiler, resource->root, fragment, &target))
    return FALSE;

  if (target == NULL)
    return refuse_keyword (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, reference.keyword,
                           "does not exist");

  if (!reference.dynamic)
    {
      reference.node->ref = target;
      return TRUE;
    }

  reference.node->dynamic_ref = target;
  if (!g_hash_table_contains (resource->dynamic_anchors, fragment))
    return TRUE;

  /* Every way here starts at the root, so its anchor always wins. */
  outermost = g_hash_table_lookup (compiler->schema->root->resource->dynamic_anchors, fragment);
  if (outermost != NULL)
    reference.node->dynamic_ref = outermost;
  else
    reference.node->dynamic_anchor = mcp_json_get_string (target->definition, "$dynamicAnchor");

  return TRUE;
}
