/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream-call.h"

G_BEGIN_DECLS

/* Makes a redirect to another origin a response like any other. */
void mcp_upstream_call_stay_on_origin (McpUpstreamCall *self);
gboolean mcp_upstream_call_get_stays_on_origin (McpUpstreamCall *self);
gboolean mcp_upstream_call_get_idempotent (McpUpstreamCall *self);
/* The URL that the call was made with. */
GUri *mcp_upstream_call_get_first_url (McpUpstreamCall *self);

gboolean mcp_upstream_call_can_begin (McpUpstreamCall *self);
/* Marks the call as sent, and takes over the deadline, the key and the trace of its request.
 * Returns the seconds that it may take. */
double mcp_upstream_call_begin (McpUpstreamCall *self);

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

G_END_DECLS
