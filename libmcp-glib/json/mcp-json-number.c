/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "json/mcp-json-number-private.h"

#include <float.h>
#include <math.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Python, for one, reads no longer integer. */
#define MAX_PLAIN_DIGITS 4300
/* A remainder of this many digits can take one more within 64 bits. */
#define MAX_DIVISOR_DIGITS 18

/* The number sign × digits × 10^exponent. The digits neither start nor end with 0. */
typedef struct
{
  int sign;
  const char *first; /* in the text, where a point may stand among them */
  gint64 n_digits;
  gint64 exponent;
} Decimal;

static Decimal
decimal_from_text (const char *text, gsize length)
{
  const char *end = text + length;
  const char *point = NULL;
  const char *last = NULL;
  const char *p = text;
  Decimal self = { 0 };

  for (; p < end && g_ascii_tolower (*p) != 'e'; p++)
    {
      if (*p == '.')
        point = p;
      if (*p > '0')
        last = p;
      if (self.first == NULL)
        self.first = last;
    }

  if (last == NULL)
    return self;
  if (point == NULL)
    point = p;

  self.sign = *text == '-' ? -1 : 1;
  self.n_digits = last - self.first + (self.first < point && point < last ? 0 : 1);
  self.exponent = point - last - (last < point ? 1 : 0);
  if (p < end)
    self.exponent += g_ascii_strtoll (p + 1, NULL, 10);

  return self;
}

static Decimal
decimal_from_value (const McpJson *number)
{
  return decimal_from_text (number->source, number->length);
}

static guint
next_digit (const char **p)
{
  if (**p == '.')
    (*p)++;

  return (guint) (*(*p)++ - '0');
}

static int
decimal_compare (Decimal a, Decimal b)
{
  int order = COMPARE (a.n_digits + a.exponent, b.n_digits + b.exponent);

  if (a.sign != b.sign)
    return COMPARE (a.sign, b.sign);

  for (gint64 i = 0; order == 0 && i < MIN (a.n_digits, b.n_digits); i++)
    order = (int) next_digit (&a.first) - (int) next_digit (&b.first);

  return a.sign * (order != 0 ? COMPARE (order, 0) : COMPARE (a.n_digits, b.n_digits));
}

static void
decimal_write_digits (GString *out, Decimal self)
{
  if (self.sign <= 0)
    g_string_append_c (out, self.sign < 0 ? '-' : '0');
  for (gint64 i = 0; i < self.n_digits; i++)
    g_string_append_c (out, (char) ('0' + next_digit (&self.first)));
}

int
mcp_json_number_compare (const McpJson *a, const McpJson *b)
{
  double left = mcp_json_nearest_double (a);
  double right = mcp_json_nearest_double (b);

  if (a->kind == MCP_JSON_INTEGER && b->kind == MCP_JSON_INTEGER)
    return COMPARE (a->integer, b->integer);

  /* Rounding keeps the order, but can make two numbers the same. */
  if (left != right)
    return COMPARE (left, right);

  return decimal_compare (decimal_from_value (a), decimal_from_value (b));
}

guint64
mcp_json_number_hash (const McpJson *number)
{
  Decimal decimal = decimal_from_value (number);
  guint64 hash = (guint64) decimal.exponent * 4 + (guint64) (decimal.sign + 1);

  for (gint64 i = 0; i < decimal.n_digits; i++)
    hash = hash * 1000003 + next_digit (&decimal.first);

  return hash;
}

gboolean
mcp_json_number_is_whole (const McpJson *number)
{
  return number->kind == MCP_JSON_INTEGER ||
         (number->number == floor (number->number) && decimal_from_value (number).exponent >= 0);
}

gboolean
mcp_json_number_is_plain (const McpJson *number)
{
  return strspn (number->source, "-0123456789") >= number->length;
}

gboolean
mcp_json_number_to_integer (const McpJson *number, gint64 *integer)
{
  Decimal decimal = decimal_from_value (number);
  guint64 magnitude = 0;

  /* 19 digits cannot wrap around. */
  if (decimal.exponent < 0 || decimal.n_digits + decimal.exponent > 19)
    return FALSE;

  for (gint64 i = 0; i < decimal.n_digits + decimal.exponent; i++)
    magnitude = magnitude * 10 + (i < decimal.n_digits ? next_digit (&decimal.first) : 0);
  if (magnitude > (guint64) G_MAXINT64 + (decimal.sign < 0))
    return FALSE;

  *integer = (gint64) (decimal.sign < 0 ? 0 - magnitude : magnitude);
  return TRUE;
}

gsize
mcp_json_format_double (char text[G_ASCII_DTOSTR_BUF_SIZE], double number)
{
  /* If fewer than 15 digits would do, 15 give the same text; subnormals are less precise. */
  for (int digits = isnormal (number) ? DBL_DIG : 1; digits <= DBL_DECIMAL_DIG; digits++)
    {
      char format[] = {
        '%', '.', (char) ('0' + digits / 10), (char) ('0' + digits % 10), 'g', '\0'
      };

      g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, format, number);
      if (g_ascii_strtod (text, NULL) == number)
        break;
    }

  return strlen (text);
}

gboolean
mcp_json_number_fits_double (const McpJson *number)
{
  Decimal decimal = decimal_from_value (number);
  double nearest = mcp_json_nearest_double (number);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (decimal.sign == 0 || (decimal.n_digits <= DBL_DIG && isnormal (nearest)))
    return TRUE;
  if (decimal.n_digits > DBL_DECIMAL_DIG || !isfinite (nearest))
    return FALSE;

  if (decimal_compare (decimal, decimal_from_text (text, mcp_json_format_double (text, nearest))) ==
      0)
    return TRUE;

  /* Many C programs write the double 0.8 as 0.80000000000000004. */
  g_ascii_dtostr (text, sizeof text, nearest);
  return decimal.exponent < 0 &&
         decimal_compare (decimal, decimal_from_text (text, strlen (text))) == 0;
}

gboolean
mcp_json_number_divides (const McpJson *divisor, const McpJson *number, gboolean *divides)
{
  Decimal a = decimal_from_value (number);
  Decimal b = decimal_from_value (divisor);
  guint64 modulus = 0;
  guint64 remainder = 0;

  if (a.sign == 0 || b.sign == 0 || a.exponent < b.exponent)
    {
      *divides = a.sign == 0;
      return TRUE;
    }

  if (b.n_digits > MAX_DIVISOR_DIGITS)
    return *divides = decimal_compare (a, b) == 0;

  for (gint64 i = 0; i < b.n_digits; i++)
    modulus = modulus * 10 + next_digit (&b.first);
  g_assert (modulus > 0);

  /* The modulus has fewer than 64 factors of 2 or 5, so further zeros change nothing. */
  for (gint64 i = 0; i < a.n_digits + MIN (a.exponent - b.exponent, 64); i++)
    remainder = (remainder * 10 + (i < a.n_digits ? next_digit (&a.first) : 0)) % modulus;

  *divides = remainder == 0;
  return TRUE;
}

gboolean
mcp_json_number_write_plain (GString *out, const McpJson *number)
{
  Decimal decimal = decimal_from_value (number);

  if (decimal.exponent < 0 || decimal.n_digits + decimal.exponent > MAX_PLAIN_DIGITS)
    return FALSE;

  decimal_write_digits (out, decimal);
  for (gint64 i = 0; i < decimal.exponent; i++)
    g_string_append_c (out, '0');

  return TRUE;
}

void
mcp_json_number_write_canonical (GString *out, const McpJson *number)
{
  Decimal decimal = decimal_from_value (number);

  decimal_write_digits (out, decimal);
  g_string_append_printf (out, "e%" G_GINT64_FORMAT, decimal.exponent);
}
