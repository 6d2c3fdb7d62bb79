/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GVariant type, a newline, and JSON. What converts, converts back to the same value. */

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *type = NULL;
  g_autofree char *text = NULL;
  g_autoptr (JsonNode) json = NULL;
  g_autoptr (JsonNode) schema = NULL;
  g_autoptr (JsonNode) back = NULL;
  g_autoptr (JsonNode) back_again = NULL;
  g_autoptr (GVariant) value = NULL;
  g_autoptr (GVariant) again = NULL;
  g_autoptr (GError) error = NULL;

  if (!fuzz_split (data, size, &type, &text) || !g_variant_type_string_is_valid (type) ||
      !g_variant_type_is_definite (G_VARIANT_TYPE (type)))
    return 0;

  schema = mcp_variant_type_to_schema (G_VARIANT_TYPE (type), NULL);
  json = mcp_json_parse (text, -1, NULL);
  value = json != NULL ? mcp_variant_from_json (json, G_VARIANT_TYPE (type), NULL) : NULL;
  if (value == NULL)
    return 0;

  g_assert_true (g_variant_is_of_type (value, G_VARIANT_TYPE (type)));
  back = mcp_variant_to_json (value);
  again = mcp_variant_from_json (back, G_VARIANT_TYPE (type), &error);
  g_assert_no_error (error);
  back_again = mcp_variant_to_json (again);
  g_assert_true (json_node_equal (back, back_again));
  return 0;
}
