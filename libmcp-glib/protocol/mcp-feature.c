/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-node-private.h"

/**
 * McpFeature:
 *
 * Something that a server offers: a [class@Tool], a [class@Resource] or a [class@Prompt].
 *
 * A feature is a definition, which clients see, and a policy for its handler
 * ([property@Feature:timeout] and [property@Feature:blocking]), which they do not. A definition
 * that came from JSON keeps the members that this library does not know.
 *
 * The definition is fixed once the feature has been added to a server. To change it, add a new
 * feature in its place.
 */

enum
{
  PROP_NAME = 1,
  PROP_TITLE,
  PROP_DESCRIPTION,
  PROP_TIMEOUT,
  PROP_BLOCKING,
  PROP_SCOPES,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_ABSTRACT_TYPE (McpFeature, mcp_feature, G_TYPE_OBJECT)

static void
mcp_feature_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  McpFeature *self = MCP_FEATURE (object);

  switch (prop_id)
    {
    case PROP_NAME:
    case PROP_TITLE:
    case PROP_DESCRIPTION:
      g_value_set_string (value, mcp_json_object_get_string (self->definition, pspec->name));
      break;
    case PROP_TIMEOUT:
      g_value_set_double (value, self->timeout);
      break;
    case PROP_BLOCKING:
      g_value_set_boolean (value, self->blocking);
      break;
    case PROP_SCOPES:
      g_value_set_string (value, self->scopes);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

/* The string properties are the members of the definition that have the same names. */
static void
set_member (McpFeature *self, GParamSpec *pspec, const char *value)
{
  g_return_if_fail (!self->prepared);

  if (g_strcmp0 (value, mcp_json_object_get_string (self->definition, pspec->name)) == 0)
    return;

  mcp_object_set_string (self->definition, pspec->name, value);
  self->name = mcp_json_object_get_string (self->definition, "name");
  g_object_notify_by_pspec (G_OBJECT (self), pspec);
}

static void
mcp_feature_set_property (GObject *object, guint prop_id, const GValue *value, GParamSpec *pspec)
{
  McpFeature *self = MCP_FEATURE (object);

  switch (prop_id)
    {
    case PROP_NAME:
    case PROP_TITLE:
    case PROP_DESCRIPTION:
      set_member (self, pspec, g_value_get_string (value));
      break;
    case PROP_TIMEOUT:
      mcp_feature_set_timeout (self, g_value_get_double (value));
      break;
    case PROP_BLOCKING:
      mcp_feature_set_blocking (self, g_value_get_boolean (value));
      break;
    case PROP_SCOPES:
      mcp_feature_set_scopes (self, g_value_get_string (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
mcp_feature_finalize (GObject *object)
{
  json_object_unref (MCP_FEATURE (object)->definition);
  g_free (MCP_FEATURE (object)->scopes);
  g_free (MCP_FEATURE (object)->alias);

  G_OBJECT_CLASS (mcp_feature_parent_class)->finalize (object);
}

static void
mcp_feature_class_init (McpFeatureClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->get_property = mcp_feature_get_property;
  object_class->set_property = mcp_feature_set_property;
  object_class->finalize = mcp_feature_finalize;

  /**
   * McpFeature:name:
   *
   * The name that programs use.
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);

  /**
   * McpFeature:title:
   *
   * The name that people see.
   */
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, flags);

  /**
   * McpFeature:description:
   *
   * What the feature is for, written for a model.
   */
  properties[PROP_DESCRIPTION] = g_param_spec_string ("description", NULL, NULL, NULL, flags);

  /**
   * McpFeature:timeout:
   *
   * How long a call may take, in seconds, or 0 for the default of the plugin or server.
   */
  properties[PROP_TIMEOUT] = g_param_spec_double ("timeout", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * McpFeature:blocking:
   *
   * Whether the handler runs on a worker thread, where it is free to block.
   */
  properties[PROP_BLOCKING] = g_param_spec_boolean ("blocking", NULL, NULL, FALSE, flags);

  /**
   * McpFeature:scopes:
   *
   * The OAuth scopes, separated by spaces, that a caller's token must all have. They mean nothing
   * on a transport without OAuth.
   */
  properties[PROP_SCOPES] = g_param_spec_string ("scopes", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
mcp_feature_init (McpFeature *self)
{
  self->definition = json_object_new ();
}

/* Some servers send null for what is absent, and most clients refuse a listing that has one. */
static void
remove_nulls (JsonObject *definition, const McpJson *source)
{
  MCP_JSON_FOREACH (member, source)
    if (member->kind == MCP_JSON_NULL)
      json_object_remove_member (definition, member->key);
}

gpointer
mcp_feature_new_from_value (GType type, const McpJson *definition, GError **error)
{
  g_autoptr (McpFeature) self = NULL;
  McpFeatureClass *klass;

  if (mcp_json_get_string (definition, "name") == NULL)
    {
      mcp_set_invalid_data (error, "A definition must be an object with a string \"name\"");
      return NULL;
    }

  self = g_object_new (type, NULL);
  json_object_unref (self->definition);
  self->definition = mcp_object_new_from_value (definition);
  self->name = mcp_json_object_get_string (self->definition, "name");
  remove_nulls (self->definition, definition);

  klass = MCP_FEATURE_GET_CLASS (self);
  if (!klass->load (self, error))
    {
      g_prefix_error (error, "%s: ", self->name);
      return NULL;
    }

  return g_steal_pointer (&self);
}

gpointer
mcp_feature_new_from_node (GType type, JsonNode *definition, GError **error)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_new_from_node (definition);

  return mcp_feature_new_from_value (type, mcp_json_document_get_root (document), error);
}

JsonObject *
mcp_feature_get_definition (McpFeature *self)
{
  return self->definition;
}

gboolean
mcp_feature_is_prepared (McpFeature *self)
{
  return self->prepared;
}

const char *
mcp_feature_get_key (McpFeature *self)
{
  McpFeatureClass *klass = MCP_FEATURE_GET_CLASS (self);

  return klass->get_key != NULL ? klass->get_key (self) : self->name;
}

gboolean
mcp_feature_prepare (McpFeature *self, GError **error)
{
  static const char *const texts[] = { "title", "description" };
  McpFeatureClass *klass = MCP_FEATURE_GET_CLASS (self);

  if (self->prepared)
    return TRUE;

  if (self->name == NULL || self->name[0] == '\0')
    return mcp_set_invalid_data (error, "A tool, resource or prompt needs a name");

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (json_object_has_member (self->definition, texts[i]) &&
        mcp_json_object_get_string (self->definition, texts[i]) == NULL)
      return mcp_set_invalid_data (error, "%s: \"%s\" must be a string", self->name, texts[i]);

  if (klass->prepare != NULL && !klass->prepare (self, error))
    {
      g_prefix_error (error, "%s: ", self->name);
      return FALSE;
    }

  self->prepared = TRUE;
  return TRUE;
}

void
mcp_feature_write (McpFeature *self, const char *exposed_name, McpRevision revision, GString *out)
{
  McpFeatureClass *klass = MCP_FEATURE_GET_CLASS (self);
  gboolean is_older = revision < (self->origin ?: MCP_REVISION_LATEST);
  g_autoptr (JsonObject) definition = NULL;

  if (is_older && revision == MCP_REVISION_LATEST_HANDSHAKE)
    is_older = klass->degrade != NULL && !klass->fits_handshake (self->definition);

  /* A copy is most of the cost of a listing. */
  if (!is_older)
    {
      mcp_object_write_renamed (self->definition, exposed_name, out);
      return;
    }

  definition = mcp_object_copy (self->definition);
  if (klass->degrade != NULL)
    klass->degrade (self, definition, revision);
  if (!mcp_revision_has (revision, MCP_HAS_TITLES))
    json_object_remove_member (definition, "title");
  if (!mcp_revision_has (revision, MCP_HAS_ICONS))
    json_object_remove_member (definition, "icons");

  mcp_object_write_renamed (definition, exposed_name, out);
}

/**
 * mcp_feature_get_name:
 * @self: a feature
 *
 * Gets [property@Feature:name].
 *
 * Returns: the name
 */
const char *
mcp_feature_get_name (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), NULL);

  return self->name;
}

/**
 * mcp_feature_set_name:
 * @self: a feature that no server has yet
 * @name: the name
 *
 * Sets [property@Feature:name].
 */
void
mcp_feature_set_name (McpFeature *self, const char *name)
{
  g_return_if_fail (MCP_IS_FEATURE (self));
  g_return_if_fail (name != NULL);

  set_member (self, properties[PROP_NAME], name);
}

/**
 * mcp_feature_get_title:
 * @self: a feature
 *
 * Gets [property@Feature:title].
 *
 * Returns: (nullable): the title
 */
const char *
mcp_feature_get_title (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), NULL);

  return mcp_json_object_get_string (self->definition, "title");
}

/**
 * mcp_feature_set_title:
 * @self: a feature that no server has yet
 * @title: (nullable): the title
 *
 * Sets [property@Feature:title].
 */
void
mcp_feature_set_title (McpFeature *self, const char *title)
{
  g_return_if_fail (MCP_IS_FEATURE (self));

  set_member (self, properties[PROP_TITLE], title);
}

/**
 * mcp_feature_get_description:
 * @self: a feature
 *
 * Gets [property@Feature:description].
 *
 * Returns: (nullable): the description
 */
const char *
mcp_feature_get_description (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), NULL);

  return mcp_json_object_get_string (self->definition, "description");
}

/**
 * mcp_feature_set_description:
 * @self: a feature that no server has yet
 * @description: (nullable): the description
 *
 * Sets [property@Feature:description].
 */
void
mcp_feature_set_description (McpFeature *self, const char *description)
{
  g_return_if_fail (MCP_IS_FEATURE (self));

  set_member (self, properties[PROP_DESCRIPTION], description);
}

/**
 * mcp_feature_get_timeout:
 * @self: a feature
 *
 * Gets [property@Feature:timeout].
 *
 * Returns: seconds, or 0 for the default
 */
double
mcp_feature_get_timeout (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), 0);

  return self->timeout;
}

/**
 * mcp_feature_set_timeout:
 * @self: a feature
 * @timeout: seconds, or 0 for the default
 *
 * Sets [property@Feature:timeout].
 */
void
mcp_feature_set_timeout (McpFeature *self, double timeout)
{
  g_return_if_fail (MCP_IS_FEATURE (self));
  g_return_if_fail (timeout >= 0);

  if (self->timeout == timeout)
    return;

  self->timeout = timeout;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TIMEOUT]);
}

/**
 * mcp_feature_get_blocking:
 * @self: a feature
 *
 * Gets [property@Feature:blocking].
 *
 * Returns: whether the handler runs on a worker thread
 */
gboolean
mcp_feature_get_blocking (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), FALSE);

  return self->blocking;
}

/**
 * mcp_feature_set_blocking:
 * @self: a feature
 * @blocking: whether the handler runs on a worker thread
 *
 * Sets [property@Feature:blocking].
 */
void
mcp_feature_set_blocking (McpFeature *self, gboolean blocking)
{
  g_return_if_fail (MCP_IS_FEATURE (self));

  if (self->blocking == !!blocking)
    return;

  self->blocking = !!blocking;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BLOCKING]);
}

/**
 * mcp_feature_get_scopes:
 * @self: a feature
 *
 * Gets [property@Feature:scopes].
 *
 * Returns: (nullable): the scopes, separated by spaces
 *
 * Since: 1.2
 */
const char *
mcp_feature_get_scopes (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), NULL);

  return self->scopes;
}

/**
 * mcp_feature_set_scopes:
 * @self: a feature
 * @scopes: (nullable): the scopes, separated by spaces
 *
 * Sets [property@Feature:scopes].
 *
 * Since: 1.2
 */
void
mcp_feature_set_scopes (McpFeature *self, const char *scopes)
{
  g_return_if_fail (MCP_IS_FEATURE (self));

  if (g_strcmp0 (self->scopes, scopes) == 0)
    return;

  g_free (self->scopes);
  self->scopes = g_strdup (scopes);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SCOPES]);
}

/**
 * mcp_feature_set_origin:
 * @self: a feature that no server has yet
 * @protocol_version: the revision that the other server speaks
 *
 * Says that another server defined the feature, and that the handler passes its requests on.
 *
 * Arguments and results are then that server's to judge: none is validated, coerced or given a
 * default here. The definition is listed as it is, except to a client of an older revision.
 *
 * Since: 1.2
 */
void
mcp_feature_set_origin (McpFeature *self, const char *protocol_version)
{
  McpRevision origin = mcp_revision_from_string (protocol_version);

  g_return_if_fail (MCP_IS_FEATURE (self));
  g_return_if_fail (!self->prepared);
  g_return_if_fail (origin != MCP_REVISION_NONE);

  self->origin = origin;
}

/**
 * mcp_feature_set_alias:
 * @self: a feature that no server has yet
 * @alias: the name that it would usually have
 *
 * For a tool that a module has had to rename. A manifest's `confirm`, `exclude` and `scopes` then
 * hold for it if they match either name.
 *
 * Since: 1.2
 */
void
mcp_feature_set_alias (McpFeature *self, const char *alias)
{
  g_return_if_fail (MCP_IS_FEATURE (self));
  g_return_if_fail (!self->prepared);
  g_return_if_fail (alias != NULL);

  g_free (self->alias);
  self->alias = g_strdup (alias);
}

gboolean
mcp_feature_is_foreign (McpFeature *self)
{
  return self->origin != MCP_REVISION_NONE;
}

/**
 * mcp_feature_add_icon:
 * @self: a feature that no server has yet
 * @uri: an `https:` or `data:` URI
 * @mime_type: (nullable): the type of the image
 * @size: (nullable): such as `48x48`, or `any` for a scalable image
 *
 * Adds an icon that hosts may show beside the feature.
 */
void
mcp_feature_add_icon (McpFeature *self, const char *uri, const char *mime_type, const char *size)
{
  JsonObject *icon;

  g_return_if_fail (MCP_IS_FEATURE (self));
  g_return_if_fail (!self->prepared);
  g_return_if_fail (uri != NULL);

  icon = json_object_new ();
  mcp_object_set_string (icon, "src", uri);
  mcp_object_set_string (icon, "mimeType", mime_type);
  if (size != NULL)
    json_array_add_string_element (mcp_object_ensure_array (icon, "sizes"), size);

  json_array_add_object_element (mcp_object_ensure_array (self->definition, "icons"), icon);
}

/**
 * mcp_feature_to_json:
 * @self: a feature
 *
 * Gets the definition as a listing has it.
 *
 * Returns: (transfer full): a copy of the definition
 */
JsonNode *
mcp_feature_to_json (McpFeature *self)
{
  g_return_val_if_fail (MCP_IS_FEATURE (self), NULL);

  return mcp_object_to_node (self->definition);
}

gboolean
mcp_scopes_cover (const char *held, const char *needed)
{
  g_auto (GStrv) held_scopes = NULL;
  g_auto (GStrv) needed_scopes = NULL;

  if (held == NULL || needed == NULL)
    return TRUE;

  held_scopes = g_strsplit (held, " ", -1);
  needed_scopes = g_strsplit (needed, " ", -1);
  for (char **scope = needed_scopes; *scope != NULL; scope++)
    if (**scope != '\0' && !g_strv_contains ((const char *const *) held_scopes, *scope))
      return FALSE;
  return TRUE;
}
