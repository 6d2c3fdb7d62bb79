/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A @pid of 0 is the test itself. */
guint mcp_test_count_fds (GPid pid);
guint mcp_test_count_threads (GPid pid);
/* The most that was ever resident, in bytes. */
gsize mcp_test_get_peak_memory (GPid pid);
/* FALSE under a sanitizer, whose own memory hides what a process really holds. */
gboolean mcp_test_can_measure_memory (void);

/* Children and theirs, zombies included, as GPid. */
GArray *mcp_test_list_descendants (GPid pid);
/* FALSE for a zombie. */
gboolean mcp_test_process_is_running (GPid pid);
/* Running processes, other than the test, with @marker in their arguments or environment. */
guint mcp_test_count_processes (const char *marker);

/* Each waits for what it asserts. */
void mcp_test_assert_fds_at_most (GPid pid, guint count);
void mcp_test_assert_no_children (GPid pid); /* not even a zombie */
void mcp_test_assert_process_ends (GPid pid);
void mcp_test_assert_no_processes (const char *marker);

/* Runs a program to its end and returns its exit status, or minus the signal that killed it. @env
 * holds NAME=VALUE to set and NAME to unset. All but @argv may be NULL. */
int mcp_test_run (const char *const *argv,
                  const char *const *env,
                  const char *input,
                  char **out,
                  char **err);

/* A NULL-terminated array of strings that lives until the end of the block. */
#define MCP_TEST_STRV(...) ((const char *const[]){ __VA_ARGS__, NULL })

G_END_DECLS
