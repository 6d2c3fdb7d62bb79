/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An HTTP client on a plain socket, so that a test decides every byte and when it is read. Waits
 * iterate the main context. JSON may use 'single quotes'. Headers end in CRLF. */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

#define RAW_META                                                                           \
  "'_meta': {'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'progressToken': 1," \
  " 'io.modelcontextprotocol/clientCapabilities': {}}"
#define RAW_VERSION "MCP-Protocol-Version: 2026-07-28\r\n"
#define RAW_POST "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

typedef struct _RawClient RawClient;

guint16 raw_port_of (const char *url);
/* To 127.0.0.1. */
RawClient *raw_connect (guint16 port);
void raw_free (RawClient *self);
/* Frees it with a reset in place of an orderly close. */
void raw_abort (RawClient *self);
void raw_set_reading (RawClient *self, gboolean reading);
void raw_end_input (RawClient *self);

/* FALSE if the server has closed the connection. */
gboolean raw_send (RawClient *self, const char *text);
/* Adds Host and Content-Type unless @headers has them. @json may be NULL. */
void raw_request (RawClient *self, const char *method, const char *headers, const char *json);
/* tools/call: in the session that the headers name or, if they name none, stateless. */
void raw_call (RawClient *self,
               const char *headers,
               int id,
               const char *tool,
               const char *arguments);
/* Returns the header that names the new session, as an interned string. */
const char *raw_initialize (RawClient *self, const char *revision);

/* Moves on to the next response. */
guint raw_wait_status (RawClient *self);
/* An interned string, or NULL. */
const char *raw_get_header (RawClient *self, const char *name);
/* What has come of the body. */
const char *raw_get_body (RawClient *self);
void raw_wait_end (RawClient *self);
/* Waits for the next response, which must have @status, and returns its body as JSON. */
JsonNode *raw_wait_json (RawClient *self, guint status);
/* The next message of an event stream. Messages belong to the client. */
JsonNode *raw_wait_event (RawClient *self);
/* The id of the last event that has come, as a header; interned. */
const char *raw_get_last_event (RawClient *self);
gboolean raw_is_closed (RawClient *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawClient, raw_free)

G_END_DECLS
