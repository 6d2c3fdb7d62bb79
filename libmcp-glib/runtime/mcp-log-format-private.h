/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-log-private.h"

G_BEGIN_DECLS

/* A line is a beginning, any number of fields and an end. Whatever the texts hold, it is valid
 * UTF-8 of bounded length with no control character. A negative length means NUL-terminated.
 * Keys are written as they are, so they hold only small letters, digits and underscores. */
void mcp_log_format_begin (GString *line,
                           McpLogFormat format,
                           GLogLevelFlags level,
                           const char *domain,
                           const char *message,
                           gssize length);
void mcp_log_format_text (GString *line,
                          McpLogFormat format,
                          const char *key,
                          const char *text,
                          gssize length);
void mcp_log_format_number (GString *line, McpLogFormat format, const char *key, double number);
void mcp_log_format_end (GString *line, McpLogFormat format);

G_END_DECLS
