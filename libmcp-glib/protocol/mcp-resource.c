/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"
#include "protocol/mcp-resource-private.h"
#include "protocol/mcp-uri-template-private.h"

/**
 * McpResource:
 *
 * The definition of data that a client can read: one URI, or all that match a template.
 *
 * Templates follow RFC 6570. `{name}` matches one segment of a path, `{+path}` several, and
 * `{?a,b}` optional query parameters in any order. The handler gets the variables decoded, so
 * even `{name}` can hold `/` or `..`: check a value before using it in a file name.
 */

struct _McpResource
{
  McpFeature parent_instance;

  McpUriTemplate *matcher;
};

struct _McpResourceClass
{
  McpFeatureClass parent_class;
};

G_DEFINE_FINAL_TYPE (McpResource, mcp_resource, MCP_TYPE_FEATURE)

static const char *
mcp_resource_get_key (McpFeature *feature)
{
  return mcp_resource_get_uri (MCP_RESOURCE (feature));
}

static gboolean
mcp_resource_load (McpFeature *feature, GError **error)
{
  if (mcp_resource_get_key (feature) == NULL)
    return mcp_set_invalid_data (error, "A resource needs a string \"uri\" or \"uriTemplate\"");

  return TRUE;
}

static gboolean
mcp_resource_prepare (McpFeature *feature, GError **error)
{
  McpResource *self = MCP_RESOURCE (feature);
  const char *uri = mcp_resource_get_uri (self);

  if (!mcp_resource_load (feature, error))
    return FALSE;

  /* Another server's template that we cannot read is still listed, and matches nothing here. */
  if (mcp_feature_is_foreign (feature))
    {
      self->matcher = mcp_resource_is_template (self) ? mcp_uri_template_new (uri, NULL) : NULL;
      return TRUE;
    }

  if (mcp_resource_is_template (self))
    {
      self->matcher = mcp_uri_template_new (uri, error);
      return self->matcher != NULL;
    }

  if (g_uri_peek_scheme (uri) == NULL)
    return mcp_set_invalid_data (error, "The URI \"%s\" has no scheme", uri);

  return TRUE;
}

static void
mcp_resource_finalize (GObject *object)
{
  g_clear_pointer (&MCP_RESOURCE (object)->matcher, mcp_uri_template_free);

  G_OBJECT_CLASS (mcp_resource_parent_class)->finalize (object);
}

static void
mcp_resource_class_init (McpResourceClass *klass)
{
  McpFeatureClass *feature_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = mcp_resource_finalize;

  feature_class->load = mcp_resource_load;
  feature_class->prepare = mcp_resource_prepare;
  feature_class->get_key = mcp_resource_get_key;
}

static void
mcp_resource_init (McpResource *self)
{
}

static McpResource *
resource_new (const char *member, const char *uri, const char *name, const char *mime_type)
{
  McpFeature *feature = g_object_new (MCP_TYPE_RESOURCE, "name", name, NULL);

  mcp_object_set_string (mcp_feature_get_definition (feature), member, uri);
  mcp_object_set_string (mcp_feature_get_definition (feature), "mimeType", mime_type);

  return MCP_RESOURCE (feature);
}

JsonObject *
mcp_resource_match (McpResource *self, const char *uri)
{
  if (self->matcher != NULL)
    return mcp_uri_template_match (self->matcher, uri);

  return g_strcmp0 (uri, mcp_resource_get_uri (self)) == 0 ? json_object_new () : NULL;
}

/**
 * mcp_resource_new:
 * @uri: the URI that clients read
 * @name: a name for the resource
 * @mime_type: (nullable): the type of its contents
 *
 * Defines a resource.
 *
 * Returns: (transfer full): a new resource
 */
McpResource *
mcp_resource_new (const char *uri, const char *name, const char *mime_type)
{
  g_return_val_if_fail (uri != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  return resource_new ("uri", uri, name, mime_type);
}

/**
 * mcp_resource_new_template:
 * @uri_template: an RFC 6570 template, such as `notes://{folder}/{id}`
 * @name: a name for the resources that match
 * @mime_type: (nullable): the type of their contents
 *
 * Defines a family of resources. A mistake in the template is reported when it is added to a
 * server.
 *
 * Returns: (transfer full): a new resource
 */
McpResource *
mcp_resource_new_template (const char *uri_template, const char *name, const char *mime_type)
{
  g_return_val_if_fail (uri_template != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  return resource_new ("uriTemplate", uri_template, name, mime_type);
}

/**
 * mcp_resource_new_from_json:
 * @definition: an item of the result of `resources/list` or `resources/templates/list`
 * @error: return location for an error
 *
 * Defines a resource or a template from a copy of @definition. One of the wrong shape gives
 * %G_IO_ERROR_INVALID_DATA.
 *
 * Returns: (transfer full): a new resource, or %NULL on error
 */
McpResource *
mcp_resource_new_from_json (JsonNode *definition, GError **error)
{
  g_return_val_if_fail (definition != NULL, NULL);

  return mcp_feature_new_from_node (MCP_TYPE_RESOURCE, definition, error);
}

/**
 * mcp_resource_get_uri:
 * @self: a resource
 *
 * Gets the URI, or the template.
 *
 * Returns: the URI or the template
 */
const char *
mcp_resource_get_uri (McpResource *self)
{
  g_return_val_if_fail (MCP_IS_RESOURCE (self), NULL);

  return mcp_json_object_get_string (mcp_feature_get_definition (MCP_FEATURE (self)),
                                     mcp_resource_is_template (self) ? "uriTemplate" : "uri");
}

/**
 * mcp_resource_get_mime_type:
 * @self: a resource
 *
 * Gets the type of the contents.
 *
 * Returns: (nullable): the MIME type, if it is known
 */
const char *
mcp_resource_get_mime_type (McpResource *self)
{
  g_return_val_if_fail (MCP_IS_RESOURCE (self), NULL);

  return mcp_json_object_get_string (mcp_feature_get_definition (MCP_FEATURE (self)), "mimeType");
}

/**
 * mcp_resource_is_template:
 * @self: a resource
 *
 * Tells a template from a single resource.
 *
 * Returns: whether [method@Resource.get_uri] gives a template
 */
gboolean
mcp_resource_is_template (McpResource *self)
{
  g_return_val_if_fail (MCP_IS_RESOURCE (self), FALSE);

  return json_object_has_member (mcp_feature_get_definition (MCP_FEATURE (self)), "uriTemplate");
}
