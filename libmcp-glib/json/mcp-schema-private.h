/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"
#include "json/mcp-schema.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_SCHEMA_FLAGS_NONE = 0,
  /* Add the default of each property that is absent. */
  MCP_SCHEMA_FLAGS_FILL_DEFAULTS = 1 << 0,
  /* Where only that makes the value valid, read a string as the JSON that it spells, and leave
   * out an optional property that is null. */
  MCP_SCHEMA_FLAGS_COERCE = 1 << 1,
  /* Write 5.0 and 5e0 as 5 where only an integer is allowed. */
  MCP_SCHEMA_FLAGS_PLAIN_INTEGERS = 1 << 2,
  /* Fail with TOO_COMPLEX as soon as the check is no longer quick enough for a main loop. */
  MCP_SCHEMA_FLAGS_QUICK = 1 << 3,
  /* A text that is not ASCII fits any pattern, since engines differ on its letters and digits. */
  MCP_SCHEMA_FLAGS_LENIENT = 1 << 4,
} McpSchemaFlags;

/* Like mcp_schema_new(), for a value inside @document. The schema keeps a reference to the
 * document, which must not change afterwards. */
McpSchema *mcp_schema_compile (McpJsonDocument *document,
                               const McpJson *definition,
                               GError **error);

/* Validates @value and changes it in place as @flags allow; new values are allocated in
 * @document. A value that fails is left as it was. The message names each field at fault. */
gboolean mcp_schema_check (McpSchema *self,
                           McpJsonDocument *document,
                           McpJson *value,
                           McpSchemaFlags flags,
                           GError **error);

/* The same, for a file that a person wrote: the message tells of the first fault only, and
 * @culprit is set to the value at fault, for mcp_json_document_locate(). */
gboolean mcp_schema_check_full (McpSchema *self,
                                McpJsonDocument *document,
                                McpJson *value,
                                McpSchemaFlags flags,
                                const McpJson **culprit,
                                GError **error);

G_END_DECLS
