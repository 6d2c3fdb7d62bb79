/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"
#include "protocol/mcp-message-private.h"
#include "protocol/mcp-tool.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

#define MCP_TYPE_CLIENT_TRANSPORT (mcp_client_transport_get_type ())

/* How a client's messages travel. A transport runs on the context of the client.
 * That is the thread-default one during start() and restart(), but not always later. */
typedef struct _McpClientTransport McpClientTransport;

typedef struct
{
  const char *text;
  gsize length;
  McpRevision revision;
  gint64 id;           /* of a request; otherwise 0 */
  const char *method;  /* NULL for a response */
  const char *name;    /* the tool, prompt, resource or task that a request is about, or NULL */
  McpTool *tool;       /* the tool's definition, if it has arguments to mirror in headers */
  gboolean unattended; /* no call waits for it, so it is no reason to ask the user to log in */
} McpOutgoing;

/* What a transport reports; never from within one of its virtual functions, except for closed()
 * from close(). An @id is that of the request concerned, or 0. */
typedef struct
{
  /* A message, or a batch of them, came in reply to @id. */
  void (*received) (gpointer client, McpJsonDocument *document, gint64 id);
  /* No reply to @id will come. Without an id: a reply that cannot be told apart was lost. */
  void (*failed) (gpointer client, gint64 id, const GError *error, const McpJson *data);
  /* The server has forgotten the session, so it takes a new handshake. */
  void (*expired) (gpointer client);
  /* The server turned @id away unread, because its session was an old one. */
  void (*returned) (gpointer client, gint64 id);
  /* The transport waits for a person, or has stopped doing so. The clocks stand still meanwhile. */
  void (*held) (gpointer client, gboolean held);
  void (*stderr_line) (gpointer client, const char *line);
  /* The connection is gone for good. */
  void (*broken) (gpointer client, const GError *error);
  /* close() has finished, and nothing is left. */
  void (*closed) (gpointer client);
} McpTransportEvents;

struct _McpClientTransport
{
  GObject parent_instance;

  /* Set by the client before start(). */
  const McpTransportEvents *events;
  gpointer client;
  McpTimerQueue *timers;
  gsize max_message_size;
  double input_timeout;
};

typedef struct
{
  GObjectClass parent_class;

  /* Each request is an exchange of its own, as in HTTP, so no failure is final. */
  gboolean connectionless;

  gboolean (*start) (McpClientTransport *self, GError **error);
  /* Fails only if nothing was sent. */
  gboolean (*send) (McpClientTransport *self, const McpOutgoing *message, GError **error);
  /* May be called again with @now. With it, no event follows but closed(), and the transport can
   * be dropped without waiting for that. */
  void (*close) (McpClientTransport *self, gboolean now);

  /* The rest is optional. */

  /* Whether the server has yet to read anything. A transport with restart() has this too. */
  gboolean (*is_starting) (McpClientTransport *self);
  /* Replaces the server by a fresh one. */
  gboolean (*restart) (McpClientTransport *self);
  /* The client no longer waits for a reply to @id, and unless @must_arrive wants it stopped. */
  void (*abandon) (McpClientTransport *self, gint64 id, gboolean must_arrive);
  /* In the handshake era: the client wants the messages that belong to no request. */
  void (*listen) (McpClientTransport *self);
} McpClientTransportClass;

#define MCP_CLIENT_TRANSPORT_GET_CLASS(self) \
  G_TYPE_INSTANCE_GET_CLASS (self, MCP_TYPE_CLIENT_TRANSPORT, McpClientTransportClass)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpClientTransport, g_object_unref)

MCP_PRIVATE_API
GType mcp_client_transport_get_type (void);

/* Takes over @transport. */
MCP_PRIVATE_API
McpClient *mcp_client_new_for_transport (McpClientTransport *transport);

G_END_DECLS
