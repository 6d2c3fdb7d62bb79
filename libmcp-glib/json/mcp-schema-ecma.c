/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Translates ECMA-262 patterns (with the u flag) for GRegex. PCRE gives other meanings to
 * \d \w \s \b \v . $ and [], spells code points and properties differently, and has extensions,
 * some of which would get around the work limit. */

#include "config.h"

#include "json/mcp-schema-pattern-private.h"

#include <string.h>

#define WORD "[0-9A-Z_a-z]"
#define ANYTHING "[\\x{0}-\\x{10ffff}]"
/* Near the end of a text, what follows a loop may need some of its repetitions back. */
#define FAR_FROM_END "(?=(?s:.{16}))"
#define NOTHING "[^\\x{0}-\\x{10ffff}]"

typedef struct
{
  const char *p; /* the source ends in NUL, which may also occur before @end */
  const char *end;
  GString *out;
  guint depth;
  gboolean has_outer_alternative;
  gboolean is_at_start; /* nothing but ^ and lookaheads has come outside a group */
  gsize reach;

  gboolean is_lean;
  gboolean has_lean_loop;
  gboolean has_negation;
  gssize simple_group; /* where the latest group starts in @out, if it holds no group and no loop */

  GError **error;
} Translator;

static const char *const sets[128] = {
  ['d'] = "0-9",
  ['D'] = "\\x{0}-/:-\\x{10ffff}",
  ['w'] = "0-9A-Z_a-z",
  ['W'] = "\\x{0}-/:-@\\[-\\^`{-\\x{10ffff}",
  ['s'] =
      "\\t-\\r "
      "\\x{a0}\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}\\x{feff}",
  ['S'] = ("\\x{0}-\\x{8}\\x{e}-\\x{1f}!-\\x{9f}\\x{a1}-\\x{167f}\\x{1681}-\\x{1fff}"
           "\\x{200b}-\\x{2027}\\x{202a}-\\x{202e}\\x{2030}-\\x{205e}\\x{2060}-\\x{2fff}"
           "\\x{3001}-\\x{fefe}\\x{ff00}-\\x{10ffff}"),
};

/* clang-format off */
static const char *const categories[][2] = {
  { "Letter", "L" }, { "Cased_Letter", "L&" }, { "LC", "L&" }, { "Uppercase_Letter", "Lu" },
  { "Lowercase_Letter", "Ll" }, { "Titlecase_Letter", "Lt" }, { "Modifier_Letter", "Lm" },
  { "Other_Letter", "Lo" }, { "Mark", "M" }, { "Combining_Mark", "M" }, { "Nonspacing_Mark", "Mn" },
  { "Spacing_Mark", "Mc" }, { "Enclosing_Mark", "Me" }, { "Number", "N" }, { "digit", "Nd" },
  { "Decimal_Number", "Nd" }, { "Letter_Number", "Nl" }, { "Other_Number", "No" },
  { "Punctuation", "P" }, { "punct", "P" }, { "Connector_Punctuation", "Pc" },
  { "Dash_Punctuation", "Pd" }, { "Open_Punctuation", "Ps" }, { "Close_Punctuation", "Pe" },
  { "Initial_Punctuation", "Pi" }, { "Final_Punctuation", "Pf" }, { "Other_Punctuation", "Po" },
  { "Symbol", "S" }, { "Math_Symbol", "Sm" }, { "Currency_Symbol", "Sc" },
  { "Modifier_Symbol", "Sk" }, { "Other_Symbol", "So" }, { "Separator", "Z" },
  { "Space_Separator", "Zs" }, { "Line_Separator", "Zl" }, { "Paragraph_Separator", "Zp" },
  { "Other", "C" }, { "Control", "Cc" }, { "cntrl", "Cc" }, { "Format", "Cf" },
  { "Surrogate", "Cs" }, { "Private_Use", "Co" }, { "Unassigned", "Cn" },
};
/* clang-format on */

static gboolean
refuse (Translator *t, const char *cause)
{
  g_set_error_literal (t->error, G_REGEX_ERROR, G_REGEX_ERROR_COMPILE, cause);
  return FALSE;
}

static gboolean
take (Translator *t, const char *text)
{
  if (strncmp (t->p, text, strlen (text)) != 0)
    return FALSE;

  t->p += strlen (text);
  return TRUE;
}

/* Takes a name and the @close after it. */
static char *
take_name (Translator *t, const char *close)
{
  const char *start = t->p;

  while (g_ascii_isalnum (*t->p) || *t->p == '_' || *t->p == '=')
    t->p++;

  return t->p > start && take (t, close) ? g_strndup (start, (gsize) (t->p - 1 - start)) : NULL;
}

static int
take_hex (Translator *t, gsize digits)
{
  int value = 0;

  for (gsize i = 0; i < digits; i++)
    {
      if (!g_ascii_isxdigit (*t->p) || value > 0x10ffff)
        return -1;
      value = value * 16 + g_ascii_xdigit_value (*t->p++);
    }

  return value;
}

/* Takes what follows \u. */
static int
take_code_point (Translator *t)
{
  const char *after;
  int code, low;

  if (take (t, "{"))
    {
      gsize digits = strspn (t->p, "0123456789abcdefABCDEF");

      code = take_hex (t, digits);
      return digits > 0 && take (t, "}") ? code : -1;
    }

  code = take_hex (t, 4);
  after = t->p;
  if (code >= 0xd800 && code < 0xdc00 && take (t, "\\u") && (low = take_hex (t, 4)) >= 0xdc00 &&
      low < 0xe000)
    return 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);

  t->p = after;
  return code;
}

static gboolean
emit_character (Translator *t, int code)
{
  if (code < 0 || code > 0x10ffff)
    return refuse (t, "an escape is incomplete or unknown");

  /* The reader turns lone surrogates into U+FFFD too. */
  if (code < 0x80 && g_ascii_isalnum (code))
    g_string_append_c (t->out, (char) code);
  else
    g_string_append_printf (t->out, "\\x{%x}",
                            code >= 0xd800 && code < 0xe000 ? 0xfffd : (guint) code);

  return TRUE;
}

static gboolean
translate_literal (Translator *t)
{
  gunichar code = g_utf8_get_char (t->p);

  t->p = g_utf8_next_char (t->p);
  return emit_character (t, (int) code);
}

static gboolean
translate_property (Translator *t, char letter)
{
  g_autofree char *text = take (t, "{") ? take_name (t, "}") : NULL;
  const char *name = text;

  if (text == NULL)
    return refuse (t, "\\p needs a name in braces");

  if (g_str_has_prefix (text, "General_Category=") || g_str_has_prefix (text, "gc="))
    name = strchr (text, '=') + 1;
  for (guint i = 0; i < G_N_ELEMENTS (categories); i++)
    if (strcmp (name, categories[i][0]) == 0)
      name = categories[i][1];

  g_string_append_printf (t->out, "\\%c{%s}", letter, name);
  return TRUE;
}

static const char *
find_set (char letter)
{
  return g_ascii_isalpha (letter) ? sets[(guint8) letter] : NULL;
}

static gboolean
starts_set (const char *p)
{
  return p[0] == '\\' && (find_set (p[1]) != NULL || p[1] == 'p' || p[1] == 'P');
}

/* The escapes that are allowed both inside and outside a class, after the backslash. */
static gboolean
translate_escape (Translator *t, gboolean in_class)
{
  static const char controls[128] = {
    ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v',
  };
  char letter = *t->p;

  if (t->p == t->end)
    return emit_character (t, -1);
  if (!g_ascii_isalnum (letter))
    return translate_literal (t);
  t->p++;

  if (find_set (letter) != NULL)
    {
      g_string_append_printf (t->out, in_class ? "%s" : "[%s]", find_set (letter));
      return TRUE;
    }

  switch (letter)
    {
    case 'p':
    case 'P':
      return translate_property (t, letter);
    case 'u':
      return emit_character (t, take_code_point (t));
    case 'x':
      return emit_character (t, take_hex (t, 2));
    case 'c':
      return emit_character (t, g_ascii_isalpha (*t->p) ? *t->p++ % 32 : -1);
    case '0':
      return emit_character (t, g_ascii_isdigit (*t->p) ? -1 : 0);
    default:
      return emit_character (t, controls[(guint8) letter] != '\0' ? controls[(guint8) letter] : -1);
    }
}

static gboolean
translate_class_atom (Translator *t)
{
  return take (t, "\\") ? translate_escape (t, TRUE) : translate_literal (t);
}

static gboolean
translate_class (Translator *t)
{
  gboolean negated = take (t, "^");

  if (take (t, "]"))
    {
      g_string_append (t->out, negated ? ANYTHING : NOTHING);
      return TRUE;
    }

  g_string_append (t->out, negated ? "[^" : "[");
  while (!take (t, "]"))
    {
      gboolean is_set = starts_set (t->p);

      if (t->p == t->end)
        return refuse (t, "a '[' is never closed");
      if (!translate_class_atom (t))
        return FALSE;

      if (t->end - t->p >= 2 && t->p[0] == '-' && t->p[1] != ']')
        {
          /* Next to a set, as in [\w-.], browsers take the hyphen for itself. */
          t->p++;
          g_string_append (t->out, is_set || starts_set (t->p) ? "\\-" : "-");
          if (!translate_class_atom (t))
            return FALSE;
        }
    }

  g_string_append_c (t->out, ']');
  return TRUE;
}

static gboolean
translate_group (Translator *t)
{
  const char *start = t->p - 1;
  g_autofree char *name = NULL;

  gboolean looks_ahead = take (t, "?=") || take (t, "?!");
  gboolean looks_around = looks_ahead || take (t, "?<=") || take (t, "?<!");

  t->has_negation |= looks_around && t->p[-1] == '!';
  t->simple_group = looks_around ? -1 : (gssize) t->out->len;

  /* A lookahead can read all of the text, but one right after ^ does so only once. */
  if (looks_around)
    t->reach = looks_ahead && t->depth == 0 && t->is_at_start ? t->reach : G_MAXSIZE;
  else if (take (t, "?<") ? (name = take_name (t, ">")) == NULL : !take (t, "?:") && *t->p == '?')
    return refuse (t, "ECMA-262 has no such kind of group");

  t->depth++;
  if (t->is_lean && !looks_around)
    g_string_append (t->out, "(?:");
  else
    g_string_append_len (t->out, start, t->p - start);
  return TRUE;
}

/* A reference to a group that took no part matches the empty string. */
static gboolean
translate_back_reference (Translator *t)
{
  gsize digits = strspn (t->p, "0123456789");
  g_autofree char *group = g_strndup (t->p, digits);

  t->p += digits;
  t->reach = G_MAXSIZE;

  if (digits > 0)
    {
      g_string_append_printf (t->out, "(?(%s)\\g{%s})", group, group);
      return TRUE;
    }

  g_free (group);
  group = take (t, "k<") ? take_name (t, ">") : NULL;
  if (group == NULL)
    return refuse (t, "\\k needs a name in angle brackets");

  g_string_append_printf (t->out, "(?(<%s>)\\k<%s>)", group, group);
  return TRUE;
}

/* The length of the quantifier at @p without any lazy mark, or 0. */
static gsize
measure_quantifier (const char *p)
{
  gsize length = 1;

  if (*p == '*' || *p == '+' || *p == '?')
    return 1;
  if (*p != '{' || !g_ascii_isdigit (p[1]))
    return 0;

  length += strspn (p + length, "0123456789");
  if (p[length] == ',')
    length += 1 + strspn (p + length + 1, "0123456789");

  return p[length] == '}' ? length + 1 : 0;
}

/* Translates anything but a quantifier, and tells whether one may follow. */
static gboolean
translate_term (Translator *t, gboolean *repeatable)
{
  static const struct
  {
    const char *source;
    const char *translation;
    gboolean repeatable;
  } simple[] = {
    { "^", "\\A", FALSE },
    { "$", "\\z", FALSE },
    { "|", "|", FALSE },
    { ".", "[^\\n\\r\\x{2028}\\x{2029}]", TRUE },
    { "\\b", "(?:(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD "))", FALSE },
    { "\\B", "(?:(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD "))", FALSE },
  };

  t->has_outer_alternative |= *t->p == '|' && t->depth == 0;
  if (t->depth == 0 && *t->p == '^')
    t->is_at_start = TRUE;
  else if (t->depth == 0 && !g_str_has_prefix (t->p, "(?=") && !g_str_has_prefix (t->p, "(?!"))
    t->is_at_start = FALSE;
  *repeatable = *t->p != '(';

  for (guint i = 0; i < G_N_ELEMENTS (simple); i++)
    if (take (t, simple[i].source))
      {
        g_string_append (t->out, simple[i].translation);
        *repeatable = simple[i].repeatable;
        return TRUE;
      }

  if (take (t, "("))
    return translate_group (t);
  if (take (t, "["))
    return translate_class (t);
  if (take (t, "\\"))
    return *t->p == 'k' || (*t->p >= '1' && *t->p <= '9') ? translate_back_reference (t)
                                                          : translate_escape (t, FALSE);
  if (!take (t, ")"))
    return translate_literal (t);

  g_string_append_c (t->out, ')');
  return t->depth-- > 0 || refuse (t, "a ')' closes nothing");
}

/* PCRE keeps some hundred bytes for each repetition of a group, in case it has to give it back.
 * Before the loop over the group at @start, put one that gives nothing back and so keeps nothing.
 */
static void
insert_lean_loop (Translator *t, gssize start)
{
  g_autofree char *loop = g_strdup_printf ("(?:%s" FAR_FROM_END ")*+", t->out->str + start);

  g_string_insert (t->out, start, loop);
  t->has_lean_loop = TRUE;
}

static gboolean
translate (Translator *t)
{
  gboolean repeatable = FALSE;
  gssize closed_group = -1; /* the start of a simple group that has just ended */

  while (t->p < t->end)
    {
      gsize length = measure_quantifier (t->p);

      if (length == 0)
        {
          closed_group = -1;
          if (*t->p == ')')
            {
              closed_group = t->simple_group;
              t->simple_group = -1;
            }

          if (!translate_term (t, &repeatable))
            return FALSE;
          continue;
        }

      if (!repeatable)
        return refuse (t, "a quantifier has nothing to repeat");
      if (*t->p == '{')
        t->reach = MAX (t->reach, g_ascii_strtoull (t->p + 1, NULL, 10));

      if (*t->p == '*' || *t->p == '+' || (*t->p == '{' && t->p[length - 2] == ','))
        {
          if (t->is_lean && closed_group >= 0)
            insert_lean_loop (t, closed_group);
          t->simple_group = -1;
        }

      length += t->p[length] == '?';
      g_string_append_len (t->out, t->p, (gssize) length);
      t->p += length;
      repeatable = FALSE;
    }

  return t->depth == 0 || refuse (t, "a '(' is never closed");
}

static char *
finish (Translator *t, const char *source)
{
  if (*source == '^' && !t->has_outer_alternative)
    return g_strdup (t->out->str);

  /* PCRE's own search would start counting afresh at each position. */
  return g_strconcat (ANYTHING "*?(?:", t->out->str, ")", NULL);
}

char *
mcp_schema_translate_pattern (const char *source, gsize length, gsize *reach, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Translator t = {
    .p = source, .end = source + length, .out = out, .simple_group = -1, .error = error
  };

  if (!translate (&t))
    return NULL;

  *reach = t.reach;
  return finish (&t, source);
}

char *
mcp_schema_translate_lean_pattern (const char *source, gsize length)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Translator t = {
    .p = source, .end = source + length, .out = out, .is_lean = TRUE, .simple_group = -1
  };

  /* Fewer matches inside a negation would be more outside, and a back reference needs its group. */
  if (!translate (&t) || !t.has_lean_loop || t.has_negation || t.reach == G_MAXSIZE)
    return NULL;

  return finish (&t, source);
}
