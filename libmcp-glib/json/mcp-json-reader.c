/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The strict reader (RFC 8259).
 *
 * Each read_ function takes the position of its first byte and returns the position after its
 * last, or NULL with the error set. The text ends in zero bytes, which no rule accepts, so none
 * of them has to check for the end. */

#include "config.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-number-private.h"
#include "json/mcp-json-scan-private.h"

/* Sums of exponents stay far within 64 bits. */
#define MAX_EXPONENT_DIGITS 15

typedef struct
{
  McpJsonDocument *document;
  const char *end;
  char *unescaped; /* where the next string with escapes goes; allocated for the first */
  McpJsonFlags flags;
  guint max_depth;
  guint max_values;
  GError **error;
} Reader;

static inline char *read_value (Reader *reader, char *p, McpJson *value, guint depth);

static G_GNUC_NO_INLINE char *fail (Reader *reader,
                                    const char *p,
                                    McpJsonError code,
                                    const char *format,
                                    ...) G_GNUC_PRINTF (4, 5);

static char *
fail (Reader *reader, const char *p, McpJsonError code, const char *format, ...)
{
  g_autofree char *cause = NULL;
  guint line, column;
  va_list args;

  va_start (args, format);
  cause = g_strdup_vprintf (format, args);
  va_end (args);

  mcp_json_document_locate_offset (reader->document, (gsize) (p - reader->document->text), &line,
                                   &column);
  g_set_error (reader->error, MCP_JSON_ERROR, code, "line %u, column %u: %s", line, column, cause);
  return NULL;
}

static G_GNUC_NO_INLINE char *
expected (Reader *reader, const char *p, const char *what)
{
  if (p >= reader->end)
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "expected %s, but the text ends", what);
  if (p[0] == '/' && p[1] == '*' && (reader->flags & MCP_JSON_FLAGS_RELAXED))
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "the comment is never closed");
  if (g_ascii_isprint (*p))
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "expected %s, not '%c'", what, *p);

  return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "expected %s, not the byte 0x%02x", what,
               (guint8) *p);
}

static G_GNUC_NO_INLINE char *
skip_space_and_comments (Reader *reader, char *p)
{
  for (;;)
    {
      char *close;

      while (*p == ' ' || *p == '\n' || *p == '\r' || *p == '\t')
        p++;

      if (*p != '/' || !(reader->flags & MCP_JSON_FLAGS_RELAXED))
        return p;

      if (p[1] == '/')
        p += strcspn (p, "\r\n");
      else if (p[1] == '*' && (close = strstr (p + 2, "*/")) != NULL)
        p = close + 2;
      else
        return p;
    }
}

static inline char *
skip_space (Reader *reader, char *p)
{
  if (G_LIKELY (*p > ' ' && *p != '/'))
    return p;

  return skip_space_and_comments (reader, p);
}

/* The code unit of the \uXXXX at @p, or -1. */
static int
peek_code_unit (const char *p)
{
  int unit = 0;

  if (p[0] != '\\' || p[1] != 'u')
    return -1;

  for (guint i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (p[i]))
        return -1;
      unit = unit * 16 + (p[i] <= '9' ? p[i] - '0' : (p[i] | 0x20) - 'a' + 10);
    }

  return unit;
}

static char *
read_unicode_escape (Reader *reader, char *p, McpJson *owner)
{
  int code = peek_code_unit (p);

  if (code < 0)
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "invalid escape in a string");
  p += 6;

  if (code >= 0xd800 && code < 0xe000)
    {
      int low = code < 0xdc00 ? peek_code_unit (p) : -1;

      if (low >= 0xdc00 && low < 0xe000)
        {
          code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
          p += 6;
        }
      else
        {
          /* JavaScript sends lone surrogates whenever it cuts a string inside a pair. */
          code = 0xfffd;
          owner->has_half_pair = TRUE;
          reader->document->flaws |= MCP_JSON_FLAW_HALF_PAIR;
        }
    }
  else if (code == 0)
    {
      owner->has_nul = TRUE;
      reader->document->flaws |= MCP_JSON_FLAW_NUL;
    }

  reader->unescaped += g_unichar_to_utf8 ((gunichar) code, reader->unescaped);
  return p;
}

static inline char *
skip_literal_text (Reader *reader, char *p)
{
  return (char *) mcp_json_skip_literal_text (p, reader->end + MCP_JSON_PADDING);
}

/* Reads the string that starts at @start and is literal text up to @p. */
static G_GNUC_NO_INLINE char *
read_escaped_string (Reader *reader,
                     char *start,
                     char *p,
                     McpJson *owner,
                     const char **text,
                     guint32 *length)
{
  static const char escapes[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
  };

  /* Unescaping never makes text longer, so this is room for all the strings that follow. */
  if (reader->unescaped == NULL)
    reader->unescaped = mcp_json_document_alloc (reader->document,
                                                 (gsize) (reader->end - start) + MCP_JSON_PADDING);
  *text = reader->unescaped;

  for (;; start = p, p = skip_literal_text (reader, p))
    {
      /* A copy of fixed size needs no call, and both sides are padded. */
      if (p - start <= MCP_JSON_PADDING)
        memcpy (reader->unescaped, start, MCP_JSON_PADDING);
      else
        memcpy (reader->unescaped, start, (gsize) (p - start));
      reader->unescaped += p - start;

      if (*p != '\\')
        break;

      if (escapes[(guint8) p[1]] != '\0')
        {
          *reader->unescaped++ = escapes[(guint8) p[1]];
          p += 2;
        }
      else if ((p = read_unicode_escape (reader, p, owner)) == NULL)
        {
          return NULL;
        }
    }

  if (p == reader->end)
    return expected (reader, p, "a closing quote");
  if ((guint8) *p < ' ')
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX,
                 "the control character U+%04X must be escaped in a string", (guint) *p);
  if (*p != '"')
    return fail (reader, p, MCP_JSON_ERROR_SYNTAX, "the text is not valid UTF-8");

  *length = (guint32) (reader->unescaped - *text);
  *reader->unescaped++ = '\0';
  return p + 1;
}

/* Out of line, which leaves the registers to the plain ASCII that most strings are. */
static G_GNUC_NO_INLINE char *
skip_wide_text (Reader *reader, char *p)
{
  return skip_literal_text (reader, p);
}

G_ALWAYS_INLINE static inline char *
read_string (Reader *reader, char *p, McpJson *owner, const char **text, guint32 *length)
{
  char *start = p + 1;

  p = (char *) mcp_json_skip_plain (start, reader->end + MCP_JSON_PADDING);
  if (G_UNLIKELY (*p != '"'))
    p = skip_wide_text (reader, p);
  if (G_UNLIKELY (*p != '"'))
    return read_escaped_string (reader, start, p, owner, text, length);

  *p = '\0';
  *text = start;
  *length = (guint32) (p - start);
  return p + 1;
}

static inline gboolean
is_digit (char c)
{
  return c >= '0' && c <= '9';
}

static char *
read_digits (Reader *reader, char *p)
{
  if (!is_digit (*p))
    return expected (reader, p, "a digit");

  while (is_digit (*p))
    p++;

  return p;
}

static char *
read_exponent (Reader *reader, char *start)
{
  char *digits = start + (*start == '+' || *start == '-');
  char *p = read_digits (reader, digits);

  if (p != NULL && p - (digits + strspn (digits, "0")) > MAX_EXPONENT_DIGITS)
    return fail (reader, digits, MCP_JSON_ERROR_TOO_COMPLEX,
                 "the exponent has more than the limit of %d digits", MAX_EXPONENT_DIGITS);

  return p;
}

static G_GNUC_NO_INLINE char *
read_number (Reader *reader, char *start, McpJson *value)
{
  gboolean negative = *start == '-';
  char *digits = start + negative;
  char *p = digits;
  guint64 magnitude = 0;

  for (; is_digit (*p); p++)
    magnitude = magnitude * 10 + (guint64) (*p - '0');

  if (p == digits)
    return expected (reader, p, negative ? "a digit" : "a value");
  if (*digits == '0' && p - digits > 1)
    return fail (reader, digits, MCP_JSON_ERROR_SYNTAX, "a number cannot have a leading zero");

  /* 19 digits cannot have wrapped around. */
  if (*p != '.' && (*p | 0x20) != 'e' && p - digits <= 19 &&
      magnitude <= (guint64) G_MAXINT64 + (guint) negative)
    {
      value->kind = MCP_JSON_INTEGER;
      value->integer = (gint64) (negative ? 0 - magnitude : magnitude);
    }
  else
    {
      if (*p == '.' && (p = read_digits (reader, p + 1)) == NULL)
        return NULL;
      if ((*p | 0x20) == 'e' && (p = read_exponent (reader, p + 1)) == NULL)
        return NULL;

      value->kind = MCP_JSON_DOUBLE;
      value->number = g_ascii_strtod (start, NULL);
    }

  value->source = start;
  value->length = (guint32) (p - start);
  value->is_whole = value->kind == MCP_JSON_DOUBLE && mcp_json_number_is_whole (value);
  mcp_json_document_note_number (reader->document, value);
  return p;
}

static inline char *
read_word (Reader *reader, char *p, const char *word)
{
  if (memcmp (p, word, strlen (word)) != 0)
    return expected (reader, p, "a value");

  return p + strlen (word);
}

/* Reads up to the value of @member. */
static inline char *
read_key (Reader *reader, char *p, McpJson *member)
{
  if (*p != '"')
    return expected (reader, p, "a key in double quotes");

  p = read_string (reader, p, member, &member->key, &member->key_length);
  if (p == NULL)
    return NULL;

  p = skip_space (reader, p);
  if (*p != ':')
    return expected (reader, p, "':'");

  return skip_space (reader, p + 1);
}

/* One bit of 64 for a key. Keys with different bits differ, which spares most objects the search
 * for duplicates. */
static inline guint64
key_bit (const McpJson *member)
{
  const guint8 *key = (const guint8 *) member->key;

  return G_GUINT64_CONSTANT (1)
         << ((member->key_length * 7 + key[0] + key[member->key_length * 7 / 8] * 3) % 64);
}

static gboolean
merge_duplicates (Reader *reader, const char *start, McpJson *object)
{
  guint32 n_members = object->length;

  if (!mcp_json_merge_duplicates (object, !(reader->flags & MCP_JSON_FLAGS_TRUSTED)))
    {
      fail (reader, start, MCP_JSON_ERROR_TOO_COMPLEX,
            "too many keys of this object have the same hash");
      return FALSE;
    }

  if (object->length < n_members)
    reader->document->flaws |= MCP_JSON_FLAW_REPEATED_KEY;
  return TRUE;
}

static G_GNUC_NO_INLINE char *
read_container (Reader *reader, char *start, McpJson *container, guint depth)
{
  gboolean is_object = *start == '{';
  char close = is_object ? '}' : ']';
  McpJson **link = &container->children;
  guint64 seen = 0;
  guint64 seen_twice = 0;
  char *p = skip_space (reader, start + 1);

  if (depth > reader->max_depth)
    return fail (reader, start, MCP_JSON_ERROR_TOO_DEEP,
                 "values are nested deeper than the limit of %u levels", reader->max_depth);

  container->kind = is_object ? MCP_JSON_OBJECT : MCP_JSON_ARRAY;
  if (*p == close)
    return p + 1;

  for (;;)
    {
      McpJson *child = mcp_json_document_new_value (reader->document);

      if (reader->document->n_values > reader->max_values)
        return fail (reader, p, MCP_JSON_ERROR_TOO_COMPLEX,
                     "there are more than the limit of %u values", reader->max_values);

      if (is_object)
        {
          if ((p = read_key (reader, p, child)) == NULL)
            return NULL;
          seen_twice |= seen & key_bit (child);
          seen |= key_bit (child);
        }

      if ((p = read_value (reader, p, child, depth)) == NULL)
        return NULL;

      *link = child;
      link = &child->next;
      container->length++;

      p = skip_space (reader, p);
      if (*p == close)
        break;
      if (*p != ',')
        return expected (reader, p, is_object ? "',' or '}'" : "',' or ']'");

      p = skip_space (reader, p + 1);
      if (*p == close && (reader->flags & MCP_JSON_FLAGS_RELAXED))
        break;
    }

  return seen_twice == 0 || merge_duplicates (reader, start, container) ? p + 1 : NULL;
}

G_ALWAYS_INLINE static inline char *
read_value (Reader *reader, char *p, McpJson *value, guint depth)
{
  char *end;

  value->offset = (guint32) (p - reader->document->text);

  switch (*p)
    {
    case '"':
      value->kind = MCP_JSON_STRING;
      end = read_string (reader, p, value, &value->string, &value->length);
      if (value->string == p + 1 || value->has_half_pair)
        value->source = p + 1;
      return end;

    case '{':
    case '[':
      return read_container (reader, p, value, depth + 1);

    case 't':
      value->kind = MCP_JSON_BOOLEAN;
      value->boolean = TRUE;
      return read_word (reader, p, "true");

    case 'f':
      value->kind = MCP_JSON_BOOLEAN;
      return read_word (reader, p, "false");

    case 'n':
      return read_word (reader, p, "null");

    default:
      return read_number (reader, p, value);
    }
}

McpJsonDocument *
mcp_json_document_parse (const char *text,
                         gsize length,
                         McpJsonFlags flags,
                         guint max_depth,
                         GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;
  Reader reader;
  char *p;

  if (length > G_MAXINT32)
    {
      g_set_error_literal (error, MCP_JSON_ERROR, MCP_JSON_ERROR_TOO_COMPLEX,
                           "the text is longer than the limit of 2 GiB");
      return NULL;
    }

  document = mcp_json_document_new (text, length);
  p = document->text;
  reader = (Reader){
    .document = document,
    .end = p + length,
    .flags = flags,
    .max_depth = max_depth == 0 ? MCP_JSON_DEFAULT_DEPTH : MIN (max_depth, MCP_JSON_MAX_DEPTH),
    .max_values = (flags & MCP_JSON_FLAGS_TRUSTED) ? G_MAXUINT : MCP_JSON_MAX_VALUES,
    .error = error,
  };

  if ((flags & MCP_JSON_FLAGS_RELAXED) && memcmp (p, "\xef\xbb\xbf", 3) == 0)
    p += 3;

  p = read_value (&reader, skip_space (&reader, p), &document->root, 0);
  if (p == NULL)
    return NULL;

  if (p != reader.end && (p = skip_space (&reader, p)) != reader.end)
    {
      expected (&reader, p, "nothing after the value");
      return NULL;
    }

  return g_steal_pointer (&document);
}
