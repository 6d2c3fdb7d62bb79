/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* How a body is written. Where an API takes several, an earlier one is preferred. */
typedef enum
{
  HTTP_SYNTAX_JSON,
  HTTP_SYNTAX_FORM,
  HTTP_SYNTAX_MULTIPART,
  HTTP_SYNTAX_XML,
  HTTP_SYNTAX_YAML,
  HTTP_SYNTAX_TEXT,
  HTTP_SYNTAX_BYTES,
} HttpSyntax;

/* @type in lower case and without its parameters. */
char *http_media_type_dup_essence (const char *type);

HttpSyntax http_media_type_get_syntax (const char *type);

G_END_DECLS
