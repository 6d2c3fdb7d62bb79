/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the id of a message that the reader refused, so that its error can be addressed. Only
 * quotes and brackets are followed, since anything else may be what is broken. */

#include "config.h"

#include "json/mcp-json-private.h"

static const char *
skip_space (const char *p, const char *end)
{
  while (p < end && g_ascii_isspace (*p))
    p++;

  return p;
}

/* The position after the string that opens at @p, or NULL if it is cut. */
static const char *
skip_string (const char *p, const char *end)
{
  for (p++; p < end; p++)
    {
      if (*p == '"')
        return p + 1;
      if (*p == '\\' && ++p == end)
        break;
    }

  return NULL;
}

/* The same for a number. One that touches the end may have lost digits. */
static const char *
skip_number (const char *p, const char *end)
{
  while (p < end && (g_ascii_isalnum (*p) || *p == '-' || *p == '+' || *p == '.'))
    p++;

  return p < end ? p : NULL;
}

static gboolean
append_id (const char *p, const char *end, GString *out)
{
  g_autoptr (McpJsonDocument) document = NULL;
  const char *stop;

  if (p == end || (*p != '"' && *p != '-' && !g_ascii_isdigit (*p)))
    return FALSE;

  stop = *p == '"' ? skip_string (p, end) : skip_number (p, end);
  if (stop != NULL)
    document = mcp_json_document_parse (p, (gsize) (stop - p), MCP_JSON_FLAGS_NONE, 0, NULL);
  if (document == NULL)
    return FALSE;

  mcp_json_append (out, p, (gsize) (stop - p));
  return TRUE;
}

gboolean
mcp_json_salvage_id (const char *text, gsize length, GString *out)
{
  const char *end = text + length;
  const char *p = skip_space (text, end);
  const char *id = NULL;
  gsize depth = 1;

  if (p == end || *p++ != '{')
    return FALSE;

  while (p < end && depth > 0)
    {
      const char *start = p;

      if (*p != '"')
        {
          depth += *p == '{' || *p == '[';
          depth -= *p == '}' || *p == ']';
          p++;
        }
      else if ((p = skip_string (p, end)) == NULL)
        {
          break;
        }
      else if (depth == 1 && p - start == 4 && memcmp (start, "\"id\"", 4) == 0)
        {
          p = skip_space (p, end);
          if (p < end && *p == ':')
            id = skip_space (p + 1, end);
        }
    }

  return id != NULL && append_id (id, end, out);
}
