/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

G_NORETURN void mcp_test_fail (const char *location, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* One line of JSON, cut to a length that suits a log. */
char *mcp_test_json_describe (JsonNode *node);

/* Its children die with the test, and abort on a critical. */
GSubprocessLauncher *mcp_test_launcher_new (GSubprocessFlags flags, const char *const *env);
/* The exit status, or minus the signal. */
int mcp_test_get_status (GSubprocess *process);

/* The bytes under a peer. Either stream may be NULL. */
typedef struct
{
  GInputStream *input;
  GSource *read_source;
  GString *received;
  void (*on_received) (gpointer user_data);
  gpointer user_data;
  gboolean input_ended;

  GOutputStream *output;
  GSource *write_source;
  GString *unsent;
  gsize n_written;
  GSocket *socket; /* under both streams, if any */
  gboolean closing;
} McpTestWire;

McpTestWire *mcp_test_wire_new (void (*on_received) (gpointer user_data), gpointer user_data);
void mcp_test_wire_free (McpTestWire *self);
void mcp_test_wire_connect (McpTestWire *self, GInputStream *input, GOutputStream *output);
void mcp_test_wire_set_reading (McpTestWire *self, gboolean reading);
/* Takes what can be read now, unless reading is off. */
void mcp_test_wire_drain (McpTestWire *self);
void mcp_test_wire_send (McpTestWire *self, const char *data, gsize length);
void mcp_test_wire_end_sending (McpTestWire *self);
void mcp_test_wire_end_reading (McpTestWire *self);

typedef struct
{
  GSubprocessLauncher *launcher; /* until it starts */
  GStrv argv;
  GSubprocess *process;
  GPid pid;
  GAsyncResult *exit;
  char *marker;        /* in its environment, and so in that of its descendants */
  GArray *descendants; /* seen at some time, for those that clear their environment */
  McpTestWire *errors;
  gsize errors_searched;
} McpTestChild;

struct _McpTestPeer
{
  char *revision;
  JsonNode *capabilities;
  gint64 last_id;

  GIOStream *stream;
  McpTestWire *wire;
  McpTestChild *child;
  gsize n_scanned; /* of wire->received, known to hold no newline */

  GPtrArray *messages;     /* all that came */
  GQueue inbox;            /* those not yet returned */
  GString *partial_line;   /* sent without its newline so far */
  GHashTable *outstanding; /* the text of an id → its requests that have no answer */
  gboolean sent_garbage;   /* so an error may carry an id that we do not know */
};

McpTestPeer *mcp_test_peer_alloc (const char *revision);
G_NORETURN void mcp_test_peer_fail (McpTestPeer *self, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
void mcp_test_peer_note_sent (McpTestPeer *self, const char *data, gsize length);

void mcp_test_child_free (McpTestChild *child);
gboolean mcp_test_peer_awaits_file (McpTestPeer *self);
void mcp_test_peer_before_end_of_input (McpTestPeer *self);

/* MCP_TEST_WAIT_UNTIL, showing the peer's traffic and stderr if it hangs. */
#define PEER_WAIT_UNTIL(peer, condition, ...)                     \
  for (gint64 deadline = mcp_test_get_deadline (); !(condition);) \
    if (!mcp_test_iterate (deadline))                             \
  mcp_test_peer_fail (peer, "hung waiting for " __VA_ARGS__)

G_END_DECLS
