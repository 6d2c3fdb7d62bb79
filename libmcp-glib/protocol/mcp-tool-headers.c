/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The x-mcp-header annotations, which mirror arguments in HTTP headers. */

#include "protocol/mcp-tool-headers-private.h"

#include "protocol/mcp-node-private.h"
#include "protocol/mcp-tool-schemas-private.h"

#define ANNOTATION "x-mcp-header"
#define TOKEN_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "!#$%&'*+-.^_`|~"
/* No HTTP server takes more, and the check for duplicates is quadratic. */
#define MAX_HEADERS 256

typedef struct
{
  GArray *headers;
  GError **error;
} Scan;

static void
header_clear (gpointer data)
{
  McpToolHeader *header = data;

  g_free (header->name);
  g_strfreev (header->path);
}

static gboolean
is_mirrored_type (JsonNode *type)
{
  static const char *const types[] = { "string", "integer", "boolean", NULL };
  const char *name = mcp_json_node_get_string (type);

  return name != NULL && g_strv_contains (types, name);
}

/* A list of types may add "null": an argument that is null has no header. */
static gboolean
has_mirrored_type (JsonObject *schema)
{
  JsonArray *types = mcp_json_object_get_array (schema, "type");
  gboolean found = FALSE;

  if (types == NULL)
    return is_mirrored_type (mcp_json_object_get (schema, "type"));

  for (guint i = 0; i < json_array_get_length (types); i++)
    {
      JsonNode *type = json_array_get_element (types, i);

      if (is_mirrored_type (type))
        found = TRUE;
      else if (g_strcmp0 (mcp_json_node_get_string (type), "null") != 0)
        return FALSE;
    }

  return found;
}

static gboolean
add_header (JsonObject *schema, GPtrArray *path, gboolean direct, gpointer data)
{
  Scan *self = data;
  GError **error = self->error;
  const char *name = mcp_json_object_get_string (schema, ANNOTATION);
  McpToolHeader header;

  if (!json_object_has_member (schema, ANNOTATION))
    return TRUE;

  if (name == NULL || name[0] == '\0' || name[strspn (name, TOKEN_CHARACTERS)] != '\0')
    return mcp_set_invalid_data (error, "An " ANNOTATION " is not the name of an HTTP header");

  if (!direct || path->len == 0)
    return mcp_set_invalid_data (
        error,
        ANNOTATION " \"%s\" must be on an argument that is reached through \"properties\" alone",
        name);

  if (!has_mirrored_type (schema))
    return mcp_set_invalid_data (
        error, ANNOTATION " \"%s\" must be on a string, an integer or a boolean", name);

  if (self->headers->len == MAX_HEADERS)
    return mcp_set_invalid_data (error, "More than %d arguments have " ANNOTATION, MAX_HEADERS);

  for (guint i = 0; i < self->headers->len; i++)
    if (g_ascii_strcasecmp (g_array_index (self->headers, McpToolHeader, i).name, name) == 0)
      return mcp_set_invalid_data (error, ANNOTATION " \"%s\" is used twice", name);

  header.name = g_strdup (name);
  header.path = g_strdupv ((GStrv) path->pdata);
  g_array_append_val (self->headers, header);

  return TRUE;
}

GArray *
mcp_tool_headers_scan (JsonNode *input_schema, GError **error)
{
  g_autoptr (GArray) headers = g_array_new (FALSE, FALSE, sizeof (McpToolHeader));

  g_array_set_clear_func (headers, header_clear);
  if (!mcp_tool_schemas_visit (input_schema, add_header, &(Scan){ headers, error }))
    return NULL;

  return g_steal_pointer (&headers);
}
