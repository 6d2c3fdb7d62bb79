/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "mcp-version.h"

G_BEGIN_DECLS

/* Messages, one to a line, over any GIOStream. A channel belongs to the thread-default main
 * context of its creation and never blocks it. Every function may be called from a callback.
 *
 * Blank lines, a CR before the newline and a BOM at the start of the stream are dropped. */
typedef struct _McpChannel McpChannel;

/* Any of these may be NULL. */
typedef struct
{
  /* @line is NUL-terminated, and valid until the callback returns. */
  void (*line) (const char *line, gsize length, gpointer user_data);
  /* A line passed the limit. @head is its beginning, and the rest is skipped. */
  void (*oversize) (const char *head, gsize length, gpointer user_data);
  /* Once, after the last line. @error is NULL at a plain end of file. */
  void (*input_ended) (const GError *error, gpointer user_data);
  /* Once: a write failed, or the reader is gone. The backlog and later messages are discarded. */
  void (*output_failed) (const GError *error, gpointer user_data);
  /* The backlog has been written. */
  void (*flushed) (gpointer user_data);
  /* Lines are delivered for one turn of the loop at a time. While they keep the channel busy turn
   * after turn, it reads on, and offers each short one here ahead of its time. Returns whether the
   * line was dealt with, so that line() must not get it. */
  gboolean (*overtake) (const char *line, gsize length, gpointer user_data);
} McpChannelCallbacks;

/* The channel closes @stream when it is closed itself, or loses its last reference. */
MCP_PRIVATE_API
McpChannel *mcp_channel_new (GIOStream *stream,
                             gsize max_line,
                             const McpChannelCallbacks *callbacks,
                             gpointer user_data);
McpChannel *mcp_channel_ref (McpChannel *self);
MCP_PRIVATE_API
void mcp_channel_unref (McpChannel *self);

/* Before an answer is sent: whether the process's budget for unsent output has room for it. If the
 * reader stalls while others need that room, output_failed() is called. */
MCP_PRIVATE_API
gboolean mcp_channel_reserve (McpChannel *self, gsize length, GError **error);
/* Queues @message and a newline, and never calls back. The queue is written after the lines of
 * the current read, or else before the main context next sleeps. */
MCP_PRIVATE_API
void mcp_channel_send (McpChannel *self, const char *message, gsize length);
/* The number of bytes that are not written yet. */
MCP_PRIVATE_API
gsize mcp_channel_get_backlog (McpChannel *self);

/* Takes effect before the next line, and never calls back. */
MCP_PRIVATE_API
void mcp_channel_set_paused (McpChannel *self, gboolean paused);
MCP_PRIVATE_API
gboolean mcp_channel_input_is_file (McpChannel *self);

/* The next two deliver lines even while paused: before they return or, when they are called from
 * line() or oversize(), as soon as that has returned. */

/* Delivers the whole lines that were already read, and reads no more. input_ended() is not
 * called. */
MCP_PRIVATE_API
void mcp_channel_stop_input (McpChannel *self);
/* Delivers what can be read without waiting, and input_ended() if that reaches the end. */
MCP_PRIVATE_API
void mcp_channel_read_remaining (McpChannel *self);

/* Gives the peer end of file after the backlog. Later messages are discarded. */
MCP_PRIVATE_API
void mcp_channel_close_output (McpChannel *self);
/* Writes what can be written at once and closes the stream. No callback follows. */
MCP_PRIVATE_API
void mcp_channel_close (McpChannel *self);

/* Before a close: writes as much of the backlog as can be without waiting. Never calls back. */
void mcp_channel_write_now (McpChannel *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpChannel, mcp_channel_unref)

G_END_DECLS
