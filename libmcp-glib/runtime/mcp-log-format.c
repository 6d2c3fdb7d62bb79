/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <math.h>
#include <time.h>

#include "runtime/mcp-log-format-private.h"
#include "json/mcp-json-private.h"

#define MAX_TEXT 16384

typedef struct
{
  GLogLevelFlags flag;
  const char *name;
  const char *journal_prefix;
} Level;

static const Level levels[] = {
  { G_LOG_LEVEL_ERROR, "error", "<3>" },     { G_LOG_LEVEL_CRITICAL, "critical", "<4>" },
  { G_LOG_LEVEL_WARNING, "warning", "<4>" }, { G_LOG_LEVEL_MESSAGE, "message", "<5>" },
  { G_LOG_LEVEL_INFO, "info", "<6>" },       { G_LOG_LEVEL_DEBUG, "debug", "<7>" },
};

static const Level *
find_level (GLogLevelFlags flags)
{
  guint i = 0;

  while (i < G_N_ELEMENTS (levels) - 1 && !(flags & levels[i].flag))
    i++;
  return &levels[i];
}

/* Those that could end a line, drive a terminal or reorder what it shows. */
static gboolean
is_control (gunichar c)
{
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

/* JSON's escapes serve the text formats too. */
static void
append_escaped (GString *line, const char *text, gssize length, gboolean quoted)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  const char *end = text + size;
  const char *cut = text + MIN (size, MAX_TEXT);
  const char *plain = text;

  while (text < cut)
    {
      gunichar c = (guchar) *text;
      gboolean valid;

      if (G_LIKELY (c >= 0x20 && c < 0x7f && !(quoted && (c == '"' || c == '\\'))))
        {
          text++;
          continue;
        }

      if (c >= 0x80)
        c = g_utf8_get_char_validated (text, end - text);
      valid = c <= 0x10ffff;
      if (valid && c >= 0x80 && !is_control (c))
        {
          text = g_utf8_next_char (text);
          continue;
        }

      g_string_append_len (line, plain, text - plain);
      if (!valid)
        g_string_append (line, "\xef\xbf\xbd");
      else if (c == '\n' || c == '\t')
        g_string_append (line, c == '\n' ? "\\n" : "\\t");
      else if (is_control (c))
        g_string_append_printf (line, "\\u%04x", c);
      else
        g_string_append (line, c == '"' ? "\\\"" : "\\\\");
      plain = text = valid ? g_utf8_next_char (text) : text + 1;
    }

  mcp_json_append (line, plain, text - plain);
  if (text < end)
    g_string_append_printf (line, "… (%" G_GSIZE_FORMAT " more bytes)", (gsize) (end - text));
}

static void
append_quoted (GString *line, const char *text, gssize length)
{
  g_string_append_c (line, '"');
  append_escaped (line, text, length, TRUE);
  g_string_append_c (line, '"');
}

static void
append_string (GString *line, const char *text)
{
  mcp_json_append (line, text, strlen (text));
}

/* The last @n_digits digits of @value. */
static void
append_digits (GString *line, guint value, int n_digits)
{
  char digits[10];

  for (int i = n_digits - 1; i >= 0; i--, value /= 10)
    digits[i] = (char) ('0' + value % 10);
  mcp_json_append (line, digits, n_digits);
}

static void
append_time (GString *line)
{
  static _Thread_local time_t cached_second;
  static _Thread_local char cached_text[32];
  gint64 now = g_get_real_time ();
  time_t second = now / G_USEC_PER_SEC;

  if (second != cached_second)
    {
      struct tm parts;

      strftime (cached_text, sizeof cached_text, "%Y-%m-%dT%H:%M:%S.", gmtime_r (&second, &parts));
      cached_second = second;
    }

  append_string (line, cached_text);
  append_digits (line, now % G_USEC_PER_SEC / 1000, 3);
  g_string_append_c (line, 'Z');
}

void
mcp_log_format_begin (GString *line,
                      McpLogFormat format,
                      GLogLevelFlags level,
                      const char *domain,
                      const char *message,
                      gssize length)
{
  if (format == MCP_LOG_FORMAT_JSON)
    {
      MCP_JSON_APPEND (line, "{\"time\":\"");
      append_time (line);
      g_string_append_c (line, '"');
      mcp_log_format_text (line, format, "level", find_level (level)->name, -1);
      if (domain != NULL)
        mcp_log_format_text (line, format, "domain", domain, -1);
      mcp_log_format_text (line, format, "message", message, length);
      return;
    }

  if (format == MCP_LOG_FORMAT_JOURNAL)
    append_string (line, find_level (level)->journal_prefix);
  else
    {
      append_time (line);
      g_string_append_c (line, ' ');
      append_string (line, find_level (level)->name);
      g_string_append_c (line, ' ');
    }

  if (domain != NULL)
    {
      append_escaped (line, domain, -1, FALSE);
      MCP_JSON_APPEND (line, ": ");
    }
  append_escaped (line, message, length, FALSE);
}

static void
append_key (GString *line, McpLogFormat format, const char *key)
{
  if (format == MCP_LOG_FORMAT_JSON)
    {
      MCP_JSON_APPEND (line, ",\"");
      append_string (line, key);
      MCP_JSON_APPEND (line, "\":");
    }
  else
    {
      g_string_append_c (line, ' ');
      append_string (line, key);
      g_string_append_c (line, '=');
    }
}

static gboolean
is_word (const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (!g_ascii_isgraph (text[i]) || text[i] == '"' || text[i] == '=' || text[i] == '\\')
      return FALSE;
  return length > 0 && length <= MAX_TEXT;
}

void
mcp_log_format_text (GString *line,
                     McpLogFormat format,
                     const char *key,
                     const char *text,
                     gssize length)
{
  if (length < 0)
    length = strlen (text);

  append_key (line, format, key);
  if (format != MCP_LOG_FORMAT_JSON && is_word (text, length))
    mcp_json_append (line, text, length);
  else
    append_quoted (line, text, length);
}

/* To a millionth, which suits durations and is much faster than printf(). */
void
mcp_log_format_number (GString *line, McpLogFormat format, const char *key, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  gint64 millionths;
  guint fraction;
  int n_digits = 6;

  append_key (line, format, key);
  if (!(fabs (number) < 1e12))
    {
      g_string_append (line,
                       isfinite (number) ? g_ascii_dtostr (text, sizeof text, number) : "null");
      return;
    }

  millionths = llround (fabs (number) * 1e6);
  if (number < 0)
    g_string_append_c (line, '-');
  mcp_json_write_integer (line, millionths / 1000000);

  fraction = millionths % 1000000;
  if (fraction == 0)
    return;

  for (; fraction % 10 == 0; fraction /= 10)
    n_digits--;
  g_string_append_c (line, '.');
  append_digits (line, fraction, n_digits);
}

void
mcp_log_format_end (GString *line, McpLogFormat format)
{
  if (format == MCP_LOG_FORMAT_JSON)
    g_string_append_c (line, '}');
  g_string_append_c (line, '\n');
}
