/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "environment.h"

GStrv
environment_new_small (void)
{
  static const char *const names[] = {
    "HOME",     "LANG",        "LANGUAGE",    "LC_ALL",     "LC_COLLATE",
    "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME",
    "LOGNAME",  "PATH",        "TMPDIR",      "TZ",         "USER",
  };
  GStrv environment = g_environ_setenv (NULL, "TERM", "dumb", TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_getenv (names[i]) != NULL)
      environment = g_environ_setenv (environment, names[i], g_getenv (names[i]), TRUE);

  return environment;
}
