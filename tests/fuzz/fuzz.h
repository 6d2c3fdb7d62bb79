/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>
#include <stdint.h>

G_BEGIN_DECLS

/* libFuzzer's entry point, which replay.c calls too. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Cuts the input at its first newline, for targets that take two texts. */
static inline gboolean
fuzz_split (const uint8_t *data, size_t size, char **first, char **second)
{
  const uint8_t *newline = size > 0 ? memchr (data, '\n', size) : NULL;

  if (newline == NULL)
    return FALSE;

  *first = g_strndup ((const char *) data, newline - data);
  *second = g_strndup ((const char *) newline + 1, data + size - newline - 1);
  return TRUE;
}

/* What a stream parser makes of the input, when it gets @step bytes at a time. */
typedef void (*FuzzStreamFunc) (const char *data, gsize size, gsize step, GString *transcript);

/* How the bytes arrive must not show in the result. */
static inline void
fuzz_stream (const uint8_t *data, size_t size, FuzzStreamFunc parse)
{
  g_autoptr (GString) whole = g_string_new (NULL);
  g_autoptr (GString) pieces = g_string_new (NULL);

  parse ((const char *) data, size, size, whole);
  parse ((const char *) data, size, 1 + size % 7, pieces);
  g_assert_cmpmem (whole->str, whole->len, pieces->str, pieces->len);
}

G_END_DECLS
