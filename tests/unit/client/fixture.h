/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A client whose server the test plays by hand. All that the client sends is checked against the
 * official schema. */
typedef struct
{
  const char *revision;
  gboolean stateless;
  McpClient *client;
  McpTestPeer *server;
} Fixture;

/* The client is not open yet. */
Fixture *fixture_new (const char *revision);
/* Plays the handshake for a call that has been made. @capabilities may be NULL. */
void fixture_greet (Fixture *self, const char *capabilities);
Fixture *fixture_new_open (const char *revision);
void fixture_free (Fixture *self);

/* Starts a call of the tool "work", and returns its request. */
JsonNode *fixture_call (Fixture *self,
                        McpCall *call,
                        GCancellable *cancellable,
                        GAsyncResult **result);
/* Responds with @members and what the revision requires beside them. */
void fixture_reply (Fixture *self, JsonNode *request, const char *members);
void fixture_reply_text (Fixture *self, JsonNode *request, const char *text);
/* These wait for the end of a tool call. The second returns the error's message, interned. */
void fixture_assert_text (Fixture *self, GAsyncResult **result, const char *text);
const char *fixture_assert_error (Fixture *self, GAsyncResult **result, GQuark domain, int code);
void fixture_assert_cancelled (Fixture *self, JsonNode *request);
/* A round trip, after which the client has seen all that was sent before. */
void fixture_assert_usable (Fixture *self);

/* A "question" handler that adds the inquiry to a GPtrArray. */
gboolean fixture_keep_inquiry (gpointer instance, McpInquiry *inquiry, gpointer array);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

G_END_DECLS
