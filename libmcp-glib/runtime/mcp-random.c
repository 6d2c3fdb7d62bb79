/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-random-private.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define HASH_PRIME 2147483647u

void
mcp_random_fill (gpointer buffer, gsize length)
{
  if (getentropy (buffer, length) != 0)
    g_error ("The kernel gives no random bytes: %s", g_strerror (errno));
}

/**
 * mcp_random_token:
 *
 * Makes an id that cannot be guessed, unlike one from [func@GLib.uuid_string_random]. Use it for a
 * handle that a tool gives to one caller.
 *
 * Returns: (transfer full): 128 random bits, as 32 hexadecimal digits
 *
 * Since: 1.2
 */
char *
mcp_random_token (void)
{
  guint32 bits[4];

  mcp_random_fill (bits, sizeof bits);
  return g_strdup_printf ("%08x%08x%08x%08x", bits[0], bits[1], bits[2], bits[3]);
}

/* The string as a polynomial, evaluated at a secret point. */
guint
mcp_secret_hash (gconstpointer string)
{
  static gsize point;
  guint64 hash = 0;

  if (g_once_init_enter (&point))
    {
      guint32 bits;

      mcp_random_fill (&bits, sizeof bits);
      g_once_init_leave (&point, 1 + bits % (HASH_PRIME - 1));
    }

  for (const guchar *p = string; *p != '\0'; p++)
    hash = (hash + *p) * point % HASH_PRIME;
  return (guint) hash;
}

gboolean
mcp_secret_equal (const char *a, const char *b)
{
  gsize length = strlen (a);
  volatile guint8 difference = 0;

  if (strlen (b) != length)
    return FALSE;

  for (gsize i = 0; i < length; i++)
    difference |= (guint8) a[i] ^ (guint8) b[i];
  return difference == 0;
}
