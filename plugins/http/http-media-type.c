/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-media-type.h"

char *
http_media_type_dup_essence (const char *type)
{
  return g_strstrip (g_ascii_strdown (type, strcspn (type, ";")));
}

HttpSyntax
http_media_type_get_syntax (const char *type)
{
  static const struct
  {
    const char *ending;
    HttpSyntax syntax;
  } endings[] = {
    { "/json", HTTP_SYNTAX_JSON },
    { "+json", HTTP_SYNTAX_JSON },
    { "/x-www-form-urlencoded", HTTP_SYNTAX_FORM },
    { "/xml", HTTP_SYNTAX_XML },
    { "+xml", HTTP_SYNTAX_XML },
    { "yaml", HTTP_SYNTAX_YAML },
  };
  g_autofree char *essence = http_media_type_dup_essence (type);

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (essence, endings[i].ending))
      return endings[i].syntax;

  /* Amazon's APIs put a version after it. */
  if (g_str_has_prefix (essence, "application/x-amz-json"))
    return HTTP_SYNTAX_JSON;
  if (g_str_has_prefix (essence, "multipart/"))
    return HTTP_SYNTAX_MULTIPART;

  return g_str_has_prefix (essence, "text/") ? HTTP_SYNTAX_TEXT : HTTP_SYNTAX_BYTES;
}
