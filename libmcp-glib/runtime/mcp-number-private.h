/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A double as text that lasts to the end of the block. For messages that reach a peer or a model:
 * printf() would write the decimal comma of the application's locale. */
#define MCP_FORMAT_NUMBER(format, number) \
  g_ascii_formatd ((char[G_ASCII_DTOSTR_BUF_SIZE]){ 0 }, G_ASCII_DTOSTR_BUF_SIZE, format, number)
