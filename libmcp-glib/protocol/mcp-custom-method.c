/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-custom-method.h"

#include "protocol/mcp-feature-private.h"

/**
 * McpCustomMethod:
 *
 * A JSON-RPC method that the protocol does not define, for [method@Server.add_feature].
 *
 * Its handler has the deadline and the limits of any other. The arguments of its request are the
 * method's parameters, and its answer is an object, given with [method@Request.return_structured]
 * or [method@Request.return_json]. It cannot ask questions.
 *
 * The name may hold the wildcards `*` and `?`, and [method@Request.get_method] then tells which
 * method was called. A name that matches `resources/read` also gets the reads of URIs that no
 * resource has. Where several match, the one that was added first is called, and it may
 * [method@Request.pass_on] the request to the next.
 *
 * Since: 1.2
 */

struct _McpCustomMethod
{
  McpFeature parent_instance;
};

struct _McpCustomMethodClass
{
  McpFeatureClass parent_class;
};

G_DEFINE_FINAL_TYPE (McpCustomMethod, mcp_custom_method, MCP_TYPE_FEATURE)

static void
mcp_custom_method_class_init (McpCustomMethodClass *klass)
{
}

static void
mcp_custom_method_init (McpCustomMethod *self)
{
}

/**
 * mcp_custom_method_new:
 * @name: the method, such as `example.com/reindex`
 *
 * Makes a custom method.
 *
 * Returns: (transfer full): a new method
 *
 * Since: 1.2
 */
McpCustomMethod *
mcp_custom_method_new (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  return g_object_new (MCP_TYPE_CUSTOM_METHOD, "name", name, NULL);
}
