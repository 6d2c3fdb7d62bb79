/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

/* The outcome of a run of mcp-glib. It is valid until the next. */
typedef struct
{
  char *out;
  char *err;
} CliOutput;

/* Runs mcp-glib and asserts its exit status. @env and @input may be NULL. */
const CliOutput *cli_run_full (int status,
                               const char *const *env,
                               const char *input,
                               const char *const *arguments);

#define cli_run(status, ...) cli_run_full (status, NULL, NULL, MCP_TEST_STRV (__VA_ARGS__))

G_END_DECLS
