/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* A child process and all that it starts: the one way in which the library spawns.
 *
 * A guard process starts it, as the leader of a new session and with default signal handling. When
 * it exits, what is left of that session gets SIGTERM and later SIGKILL. On mcp_child_terminate()
 * that happens to all its descendants, in whatever session. So it does, with no need for a main
 * loop, when the last reference is dropped or this process dies in any way.
 *
 * It lives on the thread-default context of the spawn, and emits three signals, at most once each
 * and never from within a call. All are void (*) (McpChild *, gpointer), and may drop the child:
 *
 *   "started"  The program runs.
 *   "exited"   Its status is known, or the reason why it could not be started. The pipes may still
 *              hold output, and a descendant may keep them open: read what is there, and do not
 *              wait for their end.
 *   "ended"    Nothing of it is left. Follows "exited", unless the child outlives SIGKILL.
 */
#define MCP_TYPE_CHILD (mcp_child_get_type ())
MCP_PRIVATE_API
G_DECLARE_FINAL_TYPE (McpChild, mcp_child, MCP, CHILD, GObject)

#define MCP_CHILD_DEFAULT_KILL_TIMEOUT 2.0

typedef struct
{
  const char *const *argv;
  const char *const *environment; /* all of it; NULL inherits ours. Without a PATH it gets ours */
  const char *cwd;                /* NULL inherits ours */
  gboolean null_stdin;            /* /dev/null in place of a pipe */
  double kill_timeout;            /* from SIGTERM to SIGKILL; 0 for the default */
  gboolean spare_survivors;       /* the exit of the child does not end the session */
} McpChildOptions;

/* Does not wait for the program to start, and touches no path of @options. Fails in MCP_ERROR only
 * for what can be told at once, such as a lack of descriptors. */
MCP_PRIVATE_API
McpChild *mcp_child_spawn (const McpChildOptions *options, GError **error);

/* After "exited": why the program was not started, or NULL. In MCP_ERROR: NOT_FOUND (the program,
 * with the PATH that was searched, or the directory), DENIED, TOO_LARGE, OVERLOADED or FAILED. */
const GError *mcp_child_get_error (McpChild *self);
/* For a caller that may block. Fails with that error if it is known within @patience seconds. */
MCP_PRIVATE_API
gboolean mcp_child_wait_for_start (McpChild *self, double patience, GError **error);

/* Our ends of the pipes: non-blocking GUnixInputStream and GUnixOutputStream, transfer none.
 * A write to a dead child fails; it does not raise SIGPIPE. */
MCP_PRIVATE_API
GOutputStream *mcp_child_get_stdin (McpChild *self); /* NULL with null_stdin */
MCP_PRIVATE_API
GInputStream *mcp_child_get_stdout (McpChild *self);
MCP_PRIVATE_API
GInputStream *mcp_child_get_stderr (McpChild *self);

/* 0 before "started". Stays valid as a name for logs after the child has exited. */
MCP_PRIVATE_API
GPid mcp_child_get_pid (McpChild *self);

/* Leaves the child @patience seconds to exit by itself, as after closing its stdin, and then ends
 * it. With 0 the guard is told before this returns. A later call can only hasten it. */
MCP_PRIVATE_API
void mcp_child_terminate (McpChild *self, double patience);

MCP_PRIVATE_API
gboolean mcp_child_has_exited (McpChild *self);
MCP_PRIVATE_API
gboolean mcp_child_has_ended (McpChild *self);
/* -1 unless it has run and exited by itself. */
MCP_PRIVATE_API
int mcp_child_get_exit_code (McpChild *self);
/* 0 unless a signal killed it. */
MCP_PRIVATE_API
int mcp_child_get_signal (McpChild *self);
/* "exited with status 3", "was killed by signal 9 (SIGKILL)" or "is still running". */
MCP_PRIVATE_API
char *mcp_child_describe_status (McpChild *self);

G_END_DECLS
