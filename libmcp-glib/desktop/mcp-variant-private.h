/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "desktop/mcp-variant.h"

G_BEGIN_DECLS

typedef struct
{
  GVariantClass class;
  gint64 minimum;
  guint64 maximum;
} McpIntegerType;

/* NULL unless @type is one of the integers. */
const McpIntegerType *mcp_integer_type_find (const GVariantType *type);

static inline GVariantClass
mcp_variant_type_classify (const GVariantType *type)
{
  return (GVariantClass) *g_variant_type_peek_string (type);
}

/* Whether a value of @type is written as a string, and so can be the key of an object as it is. */
static inline gboolean
mcp_variant_type_is_text (const GVariantType *type)
{
  return strchr ("sog", mcp_variant_type_classify (type)) != NULL;
}

G_END_DECLS
