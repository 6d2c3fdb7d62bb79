/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"

#include <math.h>
#include <mcp-glib.h>

typedef struct
{
  const char *type;
  const char *json;
  const char *text; /* the value as GVariant text, or a part of the error */
} Case;

static GVariant *
parse (const char *type, const char *text)
{
  g_autoptr (GError) error = NULL;
  GVariant *value = g_variant_parse ((const GVariantType *) type, text, NULL, NULL, &error);

  g_assert_no_error (error);
  return value;
}

static gboolean
fits_schema (const GVariantType *type, GVariant *hint, JsonNode *json)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) definition = mcp_variant_type_to_schema (type, hint);
  g_autoptr (McpSchema) schema = mcp_schema_new (definition, &error);

  g_assert_no_error (error);
  return mcp_schema_validate (schema, json, NULL);
}

static void
assert_reads (const Case *row)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) json = mcp_test_json_parse (row->json);
  g_autoptr (GVariant) expected = parse (row->type, row->text);
  g_autoptr (GVariant) value = mcp_variant_from_json (json, G_VARIANT_TYPE (row->type), &error);

  g_assert_no_error (error);
  g_assert_cmpvariant (value, expected);
  g_assert_false (g_variant_is_floating (value));
  g_assert_true (fits_schema (G_VARIANT_TYPE (row->type), NULL, json));
}

static void
test_both_ways (void)
{
  static const Case cases[] = {
    { "b", "true", "true" },
    { "y", "255", "255" },
    { "n", "-32768", "-32768" },
    { "q", "65535", "65535" },
    { "i", "-2147483648", "-2147483648" },
    { "u", "4294967295", "4294967295" },
    { "h", "3", "3" },
    { "x", "-9223372036854775808", "-9223372036854775808" },
    { "t", "9223372036854775807", "9223372036854775807" },
    { "t", "'18446744073709551615'", "18446744073709551615" },
    { "d", "0.1", "0.1" },
    { "s", "'007 é'", "'007 é'" },
    { "o", "'/org/example'", "'/org/example'" },
    { "g", "'a{sv}'", "'a{sv}'" },
    { "ay", "'AP8='", "[0, 255]" },
    { "ay", "''", "[]" },
    { "as", "[]", "[]" },
    { "aai", "[[1], [], [2, 3]]", "[[1], [], [2, 3]]" },
    { "()", "[]", "()" },
    { "(sb(u))", "['a', false, [1]]", "('a', false, (1,))" },
    { "{si}", "['a', 1]", "{'a', 1}" },
    { "a{si}", "{'b': 1, '2': 2}", "{'b': 1, '2': 2}" },
    { "a{is}", "{'-1': 'a'}", "{-1: 'a'}" },
    { "a{tb}", "{'18446744073709551615': true}", "{18446744073709551615: true}" },
    { "a{bd}", "{'true': 1.5}", "{true: 1.5}" },
    { "ms", "null", "nothing" },
    { "ms", "'a'", "just 'a'" },
    { "mmi", "null", "nothing" },
    { "mmi", "[null]", "just nothing" },
    { "mmi", "[1]", "just just 1" },
    { "v", "5", "<5>" },
    { "v", "2147483648", "<int64 2147483648>" },
    { "v", "null", "<@mv nothing>" },
    { "v", "[1.5, 'a']", "<[<1.5>, <'a'>]>" },
    { "a{sv}", "{'a': ['x'], 'b': {'c': true}}", "{'a': <['x']>, 'b': <{'c': <true>}>}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GVariant) value = parse (cases[i].type, cases[i].text);
      g_autoptr (JsonNode) json = mcp_variant_to_json (value);

      mcp_assert_json (json, "", cases[i].json);
      assert_reads (&cases[i]);
    }
}

static void
test_other_spellings (void)
{
  static const Case cases[] = {
    { "i", "2.0", "2" },
    { "d", "2", "2.0" },
    { "t", "'5'", "5" },
    { "v", "{'@type': 'u', '@value': 5}", "<uint32 5>" },
    { "v", "{'@type': '(so)', '@value': ['a', '/']}", "<('a', objectpath '/')>" },
    { "v", "{'@type': 'u'}", "<{'@type': <'u'>}>" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_reads (&cases[i]);
}

static void
test_refusals (void)
{
  static const Case cases[] = {
    { "y", "256", "from 0 to 255" },
    { "y", "-1", "from 0 to 255" },
    { "n", "32768", "from -32768 to 32767" },
    { "n", "-32769", "from -32768 to 32767" },
    { "q", "65536", "from 0 to 65535" },
    { "i", "2147483648", "to 2147483647" },
    { "i", "-2147483649", "to 2147483647" },
    { "u", "4294967296", "to 4294967295" },
    { "u", "-1", "from 0" },
    { "x", "9223372036854775808", "an integer" },
    { "x", "-9223372036854775809", "an integer" },
    { "x", "1e18", "an integer" },
    { "t", "-1", "from 0" },
    { "t", "'-1'", "from 0" },
    { "t", "18446744073709551615", "as a string" },
    { "t", "'18446744073709551616'", "to 18446744073709551615" },
    { "i", "1.5", "an integer" },
    { "i", "'1'", "an integer" },
    { "i", "true", "an integer" },
    { "i", "null", "an integer" },
    { "d", "[]", "a finite number" },
    { "b", "1", "true or false" },
    { "s", "1", "a string" },
    { "o", "'org'", "object path" },
    { "g", "'a'", "signature" },
    { "ay", "'A?=='", "Base64" },
    { "ay", "[1]", "Base64" },
    { "as", "{}", "an array" },
    { "(ii)", "[1]", "length 2" },
    { "(ii)", "[1, 2, 3]", "length 2" },
    { "a{ss}", "[]", "an object" },
    { "mmi", "1", "length 1" },
    { "a{ys}", "{'256': 'a'}", "255 at [key \"256\"]" },
    { "a{sa(sy)}", "{'k': [['a', 1], ['b', 300]]}", "255 at [\"k\"][1][1]" },
    { "v", "{'@type': 'y', '@value': 256}", "from 0 to 255" },
    { "v", "{'@type': 'a*', '@value': []}", "definite" },
    { "v", "{'@type': 'ii', '@value': 1}", "definite" },
    { "v", "{'@type': 1, '@value': 1}", "definite" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonNode) json = mcp_test_json_parse (cases[i].json);

      g_assert_null (mcp_variant_from_json (json, G_VARIANT_TYPE (cases[i].type), &error));
      g_assert_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS);
      mcp_assert_contains (error->message, cases[i].text);
    }
}

static void
test_not_finite (void)
{
  g_autoptr (GVariant) value = g_variant_ref_sink (g_variant_new ("(dd)", NAN, -INFINITY));
  g_autoptr (JsonNode) json = mcp_variant_to_json (value);

  mcp_assert_json (json, "", "[null, null]");
}

static void
test_depth (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *open = g_strnfill (100, '[');
  g_autofree char *close = g_strnfill (100, ']');
  g_autofree char *text = g_strconcat (open, close, NULL);
  g_autoptr (JsonNode) json = mcp_test_json_parse (text);

  g_assert_null (mcp_variant_from_json (json, G_VARIANT_TYPE_VARIANT, &error));
  mcp_assert_contains (error->message, "nested containers");
}

static void
test_hints (void)
{
  static const struct
  {
    const char *type, *hint, *good, *bad;
  } cases[] = {
    { "s", "['a', 'b']", "'b'", "'c'" },
    { "i", "(1, 5)", "5", "6" },
    { "i", "[1, 5]", "5", "3" },
    { "d", "(0.0, 1.0)", "0.5", "-0.1" },
    { "t", "(uint64 5, uint64 18446744073709551615)", "5", "'4'" },
    { "y", "[byte 1, 2]", "2", "3" },
    { "as", "['a', 'b']", "['b', 'a']", "['c']" },
    { "mi", "(1, 5)", "null", "0" },
    { "s", "@as []", "'any'", "1" },
    { "y", "'of another type'", "255", "256" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GVariant) hint = parse (NULL, cases[i].hint);
      g_autoptr (JsonNode) good = mcp_test_json_parse (cases[i].good);
      g_autoptr (JsonNode) bad = mcp_test_json_parse (cases[i].bad);

      g_assert_true (fits_schema (G_VARIANT_TYPE (cases[i].type), hint, good));
      g_assert_false (fits_schema (G_VARIANT_TYPE (cases[i].type), hint, bad));
    }
}

static void
append_random_type (GRand *random, GString *type, guint depth)
{
  static const char basic[] = "bynqiuxthdsog";
  int kind = depth > 0 ? g_rand_int_range (random, 0, 5) : 0;

  if (kind == 0)
    {
      g_string_append_c (type, basic[g_rand_int_range (random, 0, sizeof basic - 1)]);
    }
  else if (kind <= 2)
    {
      g_string_append_c (type, kind == 1 ? 'a' : 'm');
      append_random_type (random, type, depth - 1);
    }
  else
    {
      g_string_append (type, kind == 3 ? "(" : "a{");
      append_random_type (random, type, kind == 3 ? depth - 1 : 0);
      append_random_type (random, type, depth - 1);
      g_string_append_c (type, kind == 3 ? ')' : '}');
    }
}

static GVariant *
new_random_value (GRand *random, const GVariantType *type)
{
  g_auto (GVariantBuilder) builder = { 0 };
  guint32 bits[2] = { g_rand_int (random), g_rand_int (random) };
  char code = *g_variant_type_peek_string (type);

  if (strchr ("sog", code) != NULL)
    return g_variant_new ((char[]){ code, '\0' }, code == 'o' ? "/a" : "ii");
  if (code == 'd')
    return g_variant_new_double (ldexp (g_rand_double (random) - 0.5, (int) (bits[0] % 200) - 100));
  if (code == 'b')
    return g_variant_new_boolean ((bits[0] & 1) != 0);
  if (code == 'x' || code == 't')
    return g_variant_new (code == 'x' ? "x" : "t", (guint64) bits[0] << 32 | bits[1]);
  if (g_variant_type_is_basic (type))
    return g_variant_new ((char[]){ code, '\0' }, bits[0]);

  g_variant_builder_init (&builder, type);
  if (code == '(' || code == '{')
    {
      for (const GVariantType *item = g_variant_type_first (type); item != NULL;
           item = g_variant_type_next (item))
        g_variant_builder_add_value (&builder, new_random_value (random, item));
    }
  else
    {
      gboolean single =
          code == 'm' || g_variant_type_is_subtype_of (type, G_VARIANT_TYPE_DICTIONARY);

      for (guint n = MIN (bits[0] % 4, single ? 1 : 3); n > 0; n--)
        g_variant_builder_add_value (&builder,
                                     new_random_value (random, g_variant_type_element (type)));
    }

  return g_variant_builder_end (&builder);
}

static void
test_random_round_trips (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (guint i = 0; i < 2000; i++)
    {
      g_autoptr (GString) type = g_string_new (NULL);
      g_autoptr (GError) error = NULL;
      g_autoptr (GVariant) value = NULL;
      g_autoptr (GVariant) back = NULL;
      g_autoptr (JsonNode) json = NULL;
      g_autoptr (JsonNode) received = NULL;
      g_autofree char *text = NULL;

      append_random_type (random, type, 4);
      value = g_variant_ref_sink (new_random_value (random, G_VARIANT_TYPE (type->str)));
      json = mcp_variant_to_json (value);
      text = mcp_json_to_string (json, FALSE);
      received = mcp_json_parse (text, -1, NULL);
      back = mcp_variant_from_json (received, G_VARIANT_TYPE (type->str), &error);

      g_assert_no_error (error);
      g_assert_cmpvariant (back, value);
      g_assert_true (fits_schema (G_VARIANT_TYPE (type->str), NULL, received));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/variant/both-ways", test_both_ways);
  g_test_add_func ("/variant/other-spellings", test_other_spellings);
  g_test_add_func ("/variant/refusals", test_refusals);
  g_test_add_func ("/variant/not-finite", test_not_finite);
  g_test_add_func ("/variant/depth", test_depth);
  g_test_add_func ("/variant/hints", test_hints);
  g_test_add_func ("/variant/random-round-trips", test_random_round_trips);

  return g_test_run ();
}
