/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/mcp-log-format-private.h"
#include "runtime/mcp-log-private.h"
#include "runtime/mcp-log-sink-private.h"

#define FATAL_SECONDS 2.0

static int current_format = MCP_LOG_FORMAT_TEXT;
static GLogLevelFlags fatal_levels;

static void
free_line (gpointer line)
{
  g_string_free (line, TRUE);
}

static GString *
get_empty_line (void)
{
  static GPrivate key = G_PRIVATE_INIT (free_line);
  GString *line = g_private_get (&key);

  if (line == NULL)
    g_private_set (&key, line = g_string_sized_new (256));
  return g_string_truncate (line, 0);
}

static McpLogUrgency
get_urgency (GLogLevelFlags level)
{
  return level & (G_LOG_LEVEL_INFO | G_LOG_LEVEL_DEBUG) ? MCP_LOG_URGENCY_BATCHED
                                                        : MCP_LOG_URGENCY_PROMPT;
}

static void
describe_loss (GString *line, guint64 n_lines)
{
  McpLogFormat format = g_atomic_int_get (&current_format);

  mcp_log_format_begin (line, format, G_LOG_LEVEL_MESSAGE, G_LOG_DOMAIN,
                        _ ("Log lines were dropped because standard error was full"), -1);
  mcp_log_format_number (line, format, "dropped", n_lines);
  mcp_log_format_end (line, format);
}

/* What other code prints is passed on as it is, except that a JSON log has to stay JSON. */
static void
relay (const char *origin, const char *text, gsize length)
{
  if (g_atomic_int_get (&current_format) != MCP_LOG_FORMAT_JSON)
    {
      mcp_log_sink_write (text, length, MCP_LOG_URGENCY_RAW);
      return;
    }

  for (const char *end = text + length; text < end;)
    {
      const char *newline = memchr (text, '\n', end - text);
      const char *stop = newline != NULL ? newline : end;
      GString *line = get_empty_line ();

      mcp_log_format_begin (line, MCP_LOG_FORMAT_JSON, G_LOG_LEVEL_MESSAGE, origin, text,
                            stop - text);
      mcp_log_format_end (line, MCP_LOG_FORMAT_JSON);
      if (stop > text)
        mcp_log_sink_write (line->str, line->len, MCP_LOG_URGENCY_PROMPT);
      text = newline != NULL ? newline + 1 : end;
    }
}

static void
relay_stdout (const char *text, gsize length)
{
  relay ("stdout", text, length);
}

static void
start_sink (void)
{
  static const McpLogSinkHooks hooks = { describe_loss, relay_stdout };

  mcp_log_sink_start (&hooks);
}

void
mcp_log_print (const char *text, gsize length)
{
  start_sink ();
  relay_stdout (text, length);
}

static const GLogField *
find_field (const GLogField *fields, gsize n_fields, const char *key)
{
  for (gsize i = 0; i < n_fields; i++)
    if (g_str_equal (fields[i].key, key) && fields[i].value != NULL)
      return &fields[i];
  return NULL;
}

/* A field of length 0 is a pointer for some other writer. */
static gboolean
is_shown (const GLogField *field)
{
  return field->length != 0 && field->value != NULL && !g_str_equal (field->key, "MESSAGE") &&
         !g_str_equal (field->key, "PRIORITY") && !g_str_has_prefix (field->key, "GLIB_") &&
         !g_str_has_prefix (field->key, "CODE_") && !g_str_has_prefix (field->key, "SYSLOG_");
}

/* GLib's keys are in capitals, as the journal wants them, and may hold anything. */
static void
append_glib_field (GString *line, McpLogFormat format, const GLogField *field)
{
  g_autofree char *key = g_ascii_strdown (field->key, -1);

  g_strcanon (key, G_CSET_a_2_z G_CSET_DIGITS, '_');
  mcp_log_format_text (line, format, key, field->value, field->length);
}

static GLogWriterOutput
write_glib_message (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer data)
{
  const GLogField *domain_field = find_field (fields, n_fields, "GLIB_DOMAIN");
  const GLogField *message = find_field (fields, n_fields, "MESSAGE");
  const char *domain =
      domain_field != NULL && domain_field->length < 0 ? domain_field->value : NULL;
  gboolean fatal = (level & (fatal_levels | G_LOG_FLAG_FATAL)) != 0;
  McpLogFormat format = g_atomic_int_get (&current_format);
  GString *line;

  if (!fatal && g_log_writer_default_would_drop (level, domain))
    return G_LOG_WRITER_HANDLED;

  line = get_empty_line ();
  mcp_log_format_begin (line, format, level, domain, message != NULL ? message->value : "",
                        message != NULL ? message->length : 0);
  for (gsize i = 0; i < n_fields; i++)
    if (is_shown (&fields[i]))
      append_glib_field (line, format, &fields[i]);
  mcp_log_format_end (line, format);

  mcp_log_sink_write (line->str, line->len, fatal ? MCP_LOG_URGENCY_FATAL : get_urgency (level));
  if (fatal)
    mcp_log_flush (FATAL_SECONDS);

  /* GLib leaves it to the writer to honour G_DEBUG=fatal-warnings. */
  if (level & fatal_levels & ~G_LOG_FATAL_MASK)
    g_abort ();

  return G_LOG_WRITER_HANDLED;
}

void
mcp_log_install (McpLogFormat format)
{
  static gsize installed;

  g_atomic_int_set (&current_format, format);
  if (!g_once_init_enter (&installed))
    return;

  fatal_levels = g_log_set_always_fatal (G_LOG_FATAL_MASK);
  g_log_set_always_fatal (fatal_levels);

  start_sink ();
  g_log_set_writer_func (write_glib_message, NULL, NULL);
  g_once_init_leave (&installed, TRUE);
}

void
mcp_log_record (GLogLevelFlags level,
                const char *domain,
                const char *message,
                const McpLogField *fields,
                gsize n_fields)
{
  McpLogFormat format = g_atomic_int_get (&current_format);
  GString *line = get_empty_line ();

  mcp_log_format_begin (line, format, level, domain, message, -1);
  for (gsize i = 0; i < n_fields; i++)
    {
      if (fields[i].text != NULL)
        mcp_log_format_text (line, format, fields[i].key, fields[i].text, -1);
      else
        mcp_log_format_number (line, format, fields[i].key, fields[i].number);
    }
  mcp_log_format_end (line, format);

  start_sink ();
  mcp_log_sink_write (line->str, line->len, get_urgency (level));
}

void
mcp_log_flush (double seconds)
{
  mcp_log_sink_flush (seconds);
}

#ifdef __GLIBC__
static ssize_t
relay_stderr (void *cookie, const char *text, size_t length)
{
  relay ("stderr", text, length);
  return length;
}
#endif

/* glibc documents stderr as a variable that may be set. Other C libraries make it a constant. */
void
mcp_log_capture_stderr (void)
{
#ifdef __GLIBC__
  static FILE *stream;

  if (stream != NULL)
    return;

  start_sink ();
  stream = fopencookie (NULL, "w", (cookie_io_functions_t){ .write = relay_stderr });
  if (stream == NULL)
    return;

  /* Keeps fileno (stderr) true, for code that asks whether it is a terminal. */
  stream->_fileno = STDERR_FILENO;
  setvbuf (stream, NULL, _IONBF, 0);
  fflush (stderr);
  stderr = stream;
#endif
}

gboolean
mcp_log_capture_stdout (GError **error)
{
  start_sink ();
  return mcp_log_sink_capture_stdout (error);
}
