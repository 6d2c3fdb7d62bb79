/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"

#include <errno.h>
#include <mcp-glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_COLUMNS 80
#define CLEAR_SCREEN "\033[H\033[J"
#define ERASE_LINE "\r\033[K"

static GMutex mutex;
static gboolean status_shown;
static gboolean status_held;
static int output_errno;

static gboolean
is_dangerous (gunichar c)
{
  return g_unichar_iscntrl (c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* In JSON, what is dangerous can only be inside a string, where \u means the same. */
static char *
escape (const char *text, gboolean json)
{
  GString *escaped = g_string_sized_new (strlen (text));

  while (*text != '\0')
    {
      gunichar c = g_utf8_get_char_validated (text, -1);
      gboolean valid = g_unichar_validate (c);
      const char *next = valid ? g_utf8_next_char (text) : text + 1;

      if (valid && (!is_dangerous (c) || c == '\n' || c == '\t' || (c == '\r' && *next == '\n')))
        g_string_append_len (escaped, text, next - text);
      else if (!valid || (c < 0x80 && !json))
        g_string_append_printf (escaped, "\\x%02x", (guchar) *text);
      else
        g_string_append_printf (escaped, "\\u%04x", c);

      text = next;
    }

  return g_string_free (escaped, FALSE);
}

char *
mcp_cli_escape (const char *text)
{
  return escape (text, FALSE);
}

char *
mcp_cli_escape_line (const char *text)
{
  char *line = mcp_cli_escape (text);
  char *end = line;

  for (const char *p = line; *p != '\0'; p++)
    {
      if (!g_ascii_isspace (*p))
        *end++ = *p;
      else if (end > line && end[-1] != ' ')
        *end++ = ' ';
    }

  *end = '\0';
  return g_strchomp (line);
}

gboolean
mcp_cli_is_terminal (FILE *stream)
{
  return isatty (fileno (stream)) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

static gboolean
has_color (FILE *stream)
{
  const char *no_color = g_getenv ("NO_COLOR");

  return (no_color == NULL || no_color[0] == '\0') && mcp_cli_is_terminal (stream);
}

static void
hide_status_line (void)
{
  if (status_shown)
    fputs (ERASE_LINE, stderr);
  status_shown = FALSE;
}

static void
emit (FILE *stream, McpCliStyle style, gconstpointer data, gsize size)
{
  static const char *const codes[] = {
    [MCP_CLI_STYLE_BOLD] = "1",     [MCP_CLI_STYLE_DIM] = "2",      [MCP_CLI_STYLE_GOOD] = "32",
    [MCP_CLI_STYLE_WARNING] = "33", [MCP_CLI_STYLE_ERROR] = "1;31",
  };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  gboolean styled = style != MCP_CLI_STYLE_PLAIN && has_color (stream);

  if (size == 0)
    return;

  hide_status_line ();

  if (styled)
    fprintf (stream, "\033[%sm", codes[style]);
  fwrite (data, 1, size, stream);
  if (styled)
    fputs ("\033[0m", stream);
  fflush (stream);

  if (stream == stdout && ferror (stream) && output_errno == 0)
    output_errno = errno;
}

G_GNUC_PRINTF (3, 0)
static void
print (FILE *stream, McpCliStyle style, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_autofree char *escaped = mcp_cli_escape (text);

  emit (stream, style, escaped, strlen (escaped));
}

void
mcp_cli_print (FILE *stream, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print (stream, MCP_CLI_STYLE_PLAIN, format, args);
  va_end (args);
}

void
mcp_cli_print_styled (FILE *stream, McpCliStyle style, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print (stream, style, format, args);
  va_end (args);
}

void
mcp_cli_print_text (FILE *stream, const char *text)
{
  mcp_cli_print (stream, "%s%s", text, g_str_has_suffix (text, "\n") ? "" : "\n");
}

void
mcp_cli_print_json (JsonNode *node)
{
  g_autofree char *text = mcp_json_to_string (node, isatty (STDOUT_FILENO));
  g_autofree char *escaped = escape (text, TRUE);

  mcp_cli_print_text (stdout, escaped);
}

void
mcp_cli_print_json_text (const char *text)
{
  McpJsonFlags flags = MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_TRUSTED;
  g_autoptr (JsonNode) node = mcp_json_parse_full (text, -1, flags, NULL);
  g_autofree char *escaped = node == NULL ? escape (text, TRUE) : NULL;

  /* What nodes cannot hold, such as U+0000, goes without indentation. */
  if (node != NULL)
    mcp_cli_print_json (node);
  else
    mcp_cli_print_text (stdout, escaped);
}

void
mcp_cli_write_bytes (gconstpointer data, gsize size)
{
  emit (stdout, MCP_CLI_STYLE_PLAIN, data, size);
}

void
mcp_cli_clear_screen (void)
{
  emit (stdout, MCP_CLI_STYLE_PLAIN, CLEAR_SCREEN, strlen (CLEAR_SCREEN));
}

int
mcp_cli_get_output_errno (void)
{
  return output_errno;
}

void
mcp_cli_set_status_line (const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  g_autofree char *line = NULL;

  if (text == NULL || status_held)
    {
      hide_status_line ();
      return;
    }

  /* A line that wrapped could not be erased. */
  line = mcp_cli_escape (text);
  g_strdelimit (line, "\r\n\t", ' ');
  fprintf (stderr, "\r%.*s\033[K",
           (int) (mcp_cli_fit (line, mcp_cli_get_columns (stderr) - 1) - line), line);
  status_shown = TRUE;
}

void
mcp_cli_hold_status_line (gboolean held)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  hide_status_line ();
  status_held = held;
}

guint
mcp_cli_get_columns (FILE *stream)
{
  struct winsize size;

  if (ioctl (fileno (stream), TIOCGWINSZ, &size) < 0 || size.ws_col == 0)
    return DEFAULT_COLUMNS;

  return size.ws_col;
}

static guint
measure_character (const char *text)
{
  gunichar c = g_utf8_get_char (text);

  return g_unichar_iszerowidth (c) ? 0 : 1 + !!g_unichar_iswide (c);
}

guint
mcp_cli_measure (const char *text)
{
  guint columns = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    columns += measure_character (text);

  return columns;
}

const char *
mcp_cli_fit (const char *text, guint columns)
{
  for (; *text != '\0' && measure_character (text) <= columns; text = g_utf8_next_char (text))
    columns -= measure_character (text);

  return text;
}
