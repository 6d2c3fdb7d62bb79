/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpCommandStream:
 * @MCP_COMMAND_STREAM_STDOUT: standard output
 * @MCP_COMMAND_STREAM_STDERR: standard error
 *
 * One of the two outputs of a [class@Command].
 */
typedef enum
{
  MCP_COMMAND_STREAM_STDOUT,
  MCP_COMMAND_STREAM_STDERR,
} McpCommandStream;

#define MCP_TYPE_COMMAND_STREAM (mcp_command_stream_get_type ())
#define MCP_TYPE_COMMAND (mcp_command_get_type ())

MCP_AVAILABLE_IN_ALL
GType mcp_command_stream_get_type (void);

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpCommand, mcp_command, MCP, COMMAND, GObject)

MCP_AVAILABLE_IN_ALL
McpCommand *mcp_command_new (const char *const *argv);

MCP_AVAILABLE_IN_1_2
const char *const *mcp_command_get_argv (McpCommand *self);
MCP_AVAILABLE_IN_1_2
const char *const *mcp_command_get_environment (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_environment (McpCommand *self, const char *const *environment);
MCP_AVAILABLE_IN_1_2
const char *mcp_command_get_cwd (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_cwd (McpCommand *self, const char *cwd);
MCP_AVAILABLE_IN_1_2
GBytes *mcp_command_get_input (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_input (McpCommand *self, GBytes *input);
MCP_AVAILABLE_IN_1_2
gboolean mcp_command_get_interactive (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_interactive (McpCommand *self, gboolean interactive);
MCP_AVAILABLE_IN_1_2
guint mcp_command_get_max_lines (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_max_lines (McpCommand *self, guint max_lines);
MCP_AVAILABLE_IN_1_2
guint mcp_command_get_max_bytes (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_max_bytes (McpCommand *self, guint max_bytes);
MCP_AVAILABLE_IN_1_2
double mcp_command_get_timeout (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_timeout (McpCommand *self, double timeout);
MCP_AVAILABLE_IN_1_2
double mcp_command_get_kill_timeout (McpCommand *self);
MCP_AVAILABLE_IN_1_2
void mcp_command_set_kill_timeout (McpCommand *self, double kill_timeout);

MCP_AVAILABLE_IN_ALL
void mcp_command_run_async (McpCommand *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_command_run_finish (McpCommand *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_command_is_running (McpCommand *self);

MCP_AVAILABLE_IN_1_2
gboolean mcp_command_write_input (McpCommand *self, GBytes *bytes, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_command_close_input (McpCommand *self);

MCP_AVAILABLE_IN_1_2
GBytes *mcp_command_dup_excerpt (McpCommand *self,
                                 McpCommandStream stream,
                                 GBytes **head,
                                 guint64 *dropped_bytes,
                                 guint64 *dropped_lines);
MCP_AVAILABLE_IN_ALL
char *mcp_command_dup_output (McpCommand *self,
                              McpCommandStream stream,
                              guint64 *dropped_bytes,
                              guint64 *dropped_lines);
MCP_AVAILABLE_IN_ALL
int mcp_command_get_exit_code (McpCommand *self);
MCP_AVAILABLE_IN_ALL
int mcp_command_get_signal (McpCommand *self);

G_END_DECLS
