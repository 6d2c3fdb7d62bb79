/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream-call.h"

G_BEGIN_DECLS

struct _McpUpstreamCall
{
  GObject parent_instance;

  char *method;
  GUri *url;
  SoupMessageHeaders *headers;
  GBytes *body;
  double timeout;
  gboolean idempotent;
  gboolean stays_on_origin; /* a redirect elsewhere is a response like any other */
  McpRequest *request;      /* nullable */
  const char *phase;        /* static; the last that the request was told */
  gboolean used;

  guint status;
  SoupMessageHeaders *response_headers;
  GBytes *response_body;
  JsonNode *failure_details;
};

/* Marks the call as sent, and takes over the deadline and the key of its request. */
void mcp_upstream_call_begin (McpUpstreamCall *self);

/* Tells the request where the call stands, or with NULL that it has ended. On a busy loop the
 * request's own deadline may be noticed before ours, and its failure should still name the phase.
 */
void mcp_upstream_call_set_phase (McpUpstreamCall *self, const char *phase);

/* Takes @details. */
void mcp_upstream_call_set_failure_details (McpUpstreamCall *self, JsonNode *details);

/* The message for one hop. Only the origin of the call itself is @trusted with its headers. */
SoupMessage *mcp_upstream_call_build_message (McpUpstreamCall *self,
                                              GUri *url,
                                              gboolean as_get,
                                              gboolean trusted);

/* NULL for both forgets the last response. */
void mcp_upstream_call_set_response (McpUpstreamCall *self, SoupMessage *message, GBytes *body);

/* Sets a header that a user gave, unless it would break the request. */
gboolean mcp_headers_set_checked (SoupMessageHeaders *headers,
                                  const char *name,
                                  const char *value,
                                  GError **error);

G_END_DECLS
