/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-reply-sink-private.h"
#include "server/mcp-services-private.h"

G_BEGIN_DECLS

/* What a handler's answer has to look like. */
typedef enum
{
  MCP_REQUEST_KIND_OTHER, /* the library serves it */
  MCP_REQUEST_KIND_TOOL,
  MCP_REQUEST_KIND_RESOURCE,
  MCP_REQUEST_KIND_PROMPT,
  MCP_REQUEST_KIND_COMPLETION,
  MCP_REQUEST_KIND_CUSTOM, /* its name is the method */
} McpRequestKind;

typedef struct
{
  const char *name;
  /* Answers, or arranges for an answer. */
  gboolean (*serve) (McpRequest *request, GError **error);
  McpRevisionTrait revisions;
  McpRequestKind kind;
  const char *subject; /* the string parameter that names what it is about, or NULL */
  gboolean immediate;  /* never pending, so it is served at any load */
} McpMethod;

/* What a request asks for, and who asks. Dispatch and the method fill it in, and it is fixed by the
 * time a handler runs. */
typedef struct
{
  McpServices *services;
  gint64 received;
  McpReplySink *sink; /* the context's, which takes it from a request that has ended or is a task */

  /* The message. */
  McpJsonDocument *document;
  gsize size; /* its share of the document, in bytes */
  const McpMethod *method;
  McpJson *id;
  McpJson *params;
  const char *name;

  /* The client. An inner request borrows the JSON from the client's own. */
  McpRevision revision;
  McpRevision reply_revision; /* differs if the answer is for a handler or interceptor to read */
  McpPeer *peer;              /* NULL if the client has not said what it speaks */
  char *caller;
  char *scopes;
  McpJsonDocument *meta_document; /* borrowed */
  McpJson *meta;
  McpJson *progress_token;
  McpJsonDocument *handshake; /* which has the next two, unless the message does */
  McpJson *capabilities;
  McpJson *client_info;
  McpLogLevel log_level;

  /* What the method made of it. */
  McpFeature *feature;
  McpJson *arguments;
  McpJsonDocument *arguments_document; /* if that is not the message */
  gboolean has_other_arguments;        /* than the "arguments" of the params */
  char *idempotency_key;
  JsonNode *arguments_node; /* atomic; built on demand */

  /* Calls from inside. */
  guint depth;
  gboolean has_called; /* the context's */
} McpInvocation;

/* Holds @sink. */
void mcp_invocation_read (McpInvocation *self,
                          McpJsonDocument *document,
                          const McpMessage *message,
                          McpReplySink *sink);
void mcp_invocation_clear (McpInvocation *self);
void mcp_invocation_copy_client (McpInvocation *self, const McpInvocation *other);
/* The message, and what the method made of it. The arguments are borrowed. */
void mcp_invocation_copy_subject (McpInvocation *self, const McpInvocation *other);
/* Takes @document, whose root becomes the arguments. */
void mcp_invocation_take_arguments (McpInvocation *self, McpJsonDocument *document);
/* The id as JSON text. */
char *mcp_invocation_dup_id (const McpInvocation *self);
/* A digest of who asks, for what, with which arguments. */
char *mcp_invocation_dup_digest (const McpInvocation *self);

static inline gboolean
mcp_invocation_is_stateless (const McpInvocation *self)
{
  return mcp_revision_has (self->revision, MCP_HAS_STATELESS);
}

/* Only tools, resources and prompts have rounds of questions. */
static inline gboolean
mcp_invocation_can_ask (const McpInvocation *self)
{
  return self->method->kind != MCP_REQUEST_KIND_COMPLETION &&
         self->method->kind != MCP_REQUEST_KIND_CUSTOM;
}

G_END_DECLS
