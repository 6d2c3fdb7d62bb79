/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Properties of random values. GLib prints the seed; --seed repeats a run. */

#include "json/mcp-json-private.h"

#include <math.h>

#define ROUNDS (g_test_thorough () ? 200000 : 3000)

static int
below (int limit)
{
  return g_test_rand_int_range (0, limit);
}

static guint64
random_bits (void)
{
  return (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();
}

static char *
random_string (void)
{
  static const int limits[] = { 0x80, 0x800, 0x10000, 0x110000 };
  GString *text = g_string_new (NULL);

  for (int i = below (below (4) == 0 ? 80 : 6); i > 0; i--)
    {
      gunichar c = below (6) == 0 ? below (limits[below (4)]) : ' ' + below (95);

      if (c != 0 && g_unichar_validate (c))
        g_string_append_unichar (text, c);
    }

  return g_string_free (text, FALSE);
}

static double
random_double (void)
{
  guint64 bits = random_bits ();
  double number;

  memcpy (&number, &bits, sizeof number);
  return isfinite (number) && below (2) ? number : g_test_rand_int () / pow (10, below (9));
}

static JsonNode *
random_node (guint depth)
{
  JsonNode *node = json_node_alloc ();
  g_autofree char *text = random_string ();
  g_autoptr (JsonArray) array = json_array_new ();
  g_autoptr (JsonObject) object = json_object_new ();

  switch (below (depth > 0 ? 8 : 5))
    {
    case 0:
      return json_node_init_null (node);
    case 1:
      return json_node_init_boolean (node, below (2));
    case 2:
      return json_node_init_int (node, (gint64) random_bits () >> below (64));
    case 3:
      return json_node_init_double (node, random_double ());
    case 4:
      return json_node_init_string (node, text);
    case 5:
      for (int i = below (6); i > 0; i--)
        json_array_add_element (array, random_node (depth - 1));
      return json_node_init_array (node, array);
    default:
      for (int i = below (depth == 1 ? 24 : 4); i > 0; i--)
        {
          g_autofree char *key = random_string ();

          json_object_set_member (object, key, random_node (depth - 1));
        }
      return json_node_init_object (node, object);
    }
}

static void
test_values_survive (void)
{
  for (int i = 0; i < ROUNDS; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonNode) node = random_node (3);
      g_autofree char *line = mcp_json_to_string (node, FALSE);
      g_autofree char *text = mcp_json_to_string (node, i % 2);
      g_autoptr (McpJsonDocument) document =
          mcp_json_document_parse (text, strlen (text), 0, 0, &error);
      g_autoptr (GString) again = g_string_new (NULL);
      g_autoptr (JsonNode) copy = NULL;

      g_assert_no_error (error);
      g_assert_null (strchr (line, '\n'));

      copy = mcp_json_to_node (mcp_json_document_get_root (document));
      g_assert_true (json_node_equal (node, copy));
      g_assert_cmpuint (json_node_get_value_type (node), ==, json_node_get_value_type (copy));

      mcp_json_write (again, mcp_json_document_get_root (document));
      g_assert_cmpstr (again->str, ==, line);
    }
}

static void
test_doubles_keep_every_bit (void)
{
  for (int i = 0; i < 10 * ROUNDS; i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      double number = random_double ();
      double copy;

      mcp_json_write_double (text, number);
      copy = g_ascii_strtod (text->str, NULL);
      g_assert_cmpmem (&copy, sizeof copy, &number, sizeof number);
    }
}

/* GLib is the reference for what UTF-8 is, and for how to repair it. */
static void
test_any_bytes_agree_with_glib (void)
{
  for (int i = 0; i < 10 * ROUNDS; i++)
    {
      g_autofree char *bytes = random_string ();
      g_autofree char *repaired = NULL;
      g_autofree char *quoted = NULL;
      g_autoptr (GString) text = g_string_new (NULL);
      g_autoptr (JsonNode) node = NULL;
      g_autoptr (JsonNode) raw = NULL;

      for (int j = below (3); j > 0 && *bytes != '\0'; j--)
        bytes[below ((int) strlen (bytes))] = (char) (1 + below (255));

      repaired = g_utf8_make_valid (bytes, -1);
      mcp_json_write_string (text, bytes, -1);
      node = mcp_json_parse (text->str, (gssize) text->len, NULL);
      g_assert_nonnull (node);
      g_assert_cmpstr (json_node_get_string (node), ==, repaired);

      if (strchr (text->str, '\\') != NULL)
        continue;
      quoted = g_strconcat ("\"", bytes, "\"", NULL);
      raw = mcp_json_parse (quoted, -1, NULL);
      g_assert_cmpint (raw != NULL, ==, g_utf8_validate (bytes, -1, NULL));
    }
}

static void
test_damaged_text_is_refused_or_stable (void)
{
  static const char damage[] = "\"\\{}[],:-+.e0u/* \xff";

  for (int i = 0; i < ROUNDS; i++)
    {
      g_autoptr (JsonNode) node = random_node (2);
      g_autofree char *text = mcp_json_to_string (node, FALSE);
      int length = (int) strlen (text);
      g_autoptr (GString) first = g_string_new (NULL);
      g_autoptr (GString) second = g_string_new (NULL);
      g_autoptr (McpJsonDocument) document = NULL;
      g_autoptr (McpJsonDocument) copy = NULL;
      g_autoptr (GError) error = NULL;

      text[below (length)] = damage[below (sizeof damage)];
      if (below (3) == 0)
        length = below (length);

      document = mcp_json_document_parse (text, (gsize) length, i % 2 ? MCP_JSON_FLAGS_RELAXED : 0,
                                          0, &error);
      if (document == NULL)
        {
          if (strstr (error->message, "the exponent has more") == NULL)
            g_assert_error (error, MCP_JSON_ERROR, MCP_JSON_ERROR_SYNTAX);
          continue;
        }

      mcp_json_write (first, mcp_json_document_get_root (document));
      copy = mcp_json_document_parse (first->str, first->len, 0, 0, &error);
      g_assert_no_error (error);
      mcp_json_write (second, mcp_json_document_get_root (copy));
      g_assert_cmpstr (first->str, ==, second->str);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/round-trip/values-survive", test_values_survive);
  g_test_add_func ("/json/round-trip/doubles-keep-every-bit", test_doubles_keep_every_bit);
  g_test_add_func ("/json/round-trip/any-bytes-agree-with-glib", test_any_bytes_agree_with_glib);
  g_test_add_func ("/json/round-trip/damaged-text-is-refused-or-stable",
                   test_damaged_text_is_refused_or_stable);

  return g_test_run ();
}
