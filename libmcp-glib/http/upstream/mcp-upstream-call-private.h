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
  gboolean used;

  guint status;
  SoupMessageHeaders *response_headers;
  GBytes *response_body;
  JsonNode *failure_details;
};

/* The message for one hop. Only the origin of the call itself is @trusted with its headers. */
SoupMessage *mcp_upstream_call_build_message (McpUpstreamCall *self,
                                              GUri *url,
                                              gboolean as_get,
                                              gboolean trusted);

/* NULL for both forgets the last response. */
void mcp_upstream_call_set_response (McpUpstreamCall *self, SoupMessage *message, GBytes *body);

G_END_DECLS
