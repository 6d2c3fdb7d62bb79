/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Reads Server-Sent Events from chunks that may be cut anywhere. */
typedef struct
{
  char *last_id;        /* of the last whole event that had one, or NULL */
  double retry_seconds; /* negative until the server names it */

  /*< private >*/
  gsize max_size;
  GString *line;
  GString *data;
  char *type;
  char *id;
  gboolean after_cr;
  gboolean started;
} McpEventReader;

/* Returns FALSE to stop reading. Events without data are not passed on. */
typedef gboolean (*McpEventFunc) (const char *type,
                                  const char *data,
                                  gsize length,
                                  gpointer user_data);

void mcp_event_reader_init (McpEventReader *self, gsize max_size);
void mcp_event_reader_clear (McpEventReader *self);
/* Returns FALSE if an event passes the size limit. */
gboolean mcp_event_reader_feed (McpEventReader *self,
                                const char *chunk,
                                gsize length,
                                McpEventFunc func,
                                gpointer user_data);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpEventReader, mcp_event_reader_clear)

G_END_DECLS
