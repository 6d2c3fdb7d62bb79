/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-test.h"

const CliOutput *
cli_run_full (int status, const char *const *env, const char *input, const char *const *arguments)
{
  static CliOutput output;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  int actual;

  g_strv_builder_add (builder, CLI);
  g_strv_builder_addv (builder, (const char **) arguments);
  argv = g_strv_builder_end (builder);

  g_clear_pointer (&output.out, g_free);
  g_clear_pointer (&output.err, g_free);
  actual = mcp_test_run ((const char *const *) argv, env, input, &output.out, &output.err);

  if (actual != status)
    {
      g_autofree char *line = g_strjoinv (" ", argv);

      g_printerr ("%s\n%s%s", line, output.out, output.err);
    }
  g_assert_cmpint (actual, ==, status);

  return &output;
}
