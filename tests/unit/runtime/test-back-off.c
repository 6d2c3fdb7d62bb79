/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <mcp-glib.h>

static void
test_doubles_up_to_the_longest (void)
{
  g_assert_cmpfloat (mcp_back_off (0, 0.25, 10), ==, 0.25);
  g_assert_cmpfloat (mcp_back_off (3, 0.25, 10), ==, 2);
  g_assert_cmpfloat (mcp_back_off (6, 0.25, 10), ==, 10);
  g_assert_cmpfloat (mcp_back_off (G_MAXUINT, 0.25, 10), ==, 10);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/back-off/doubles-up-to-the-longest", test_doubles_up_to_the_longest);

  return g_test_run ();
}
