/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-random-private.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void
mcp_random_fill (gpointer buffer, gsize length)
{
  if (getentropy (buffer, length) != 0)
    g_error ("The kernel gives no random bytes: %s", g_strerror (errno));
}

char *
mcp_random_token (void)
{
  guint32 bits[4];

  mcp_random_fill (bits, sizeof bits);
  return g_strdup_printf ("%08x%08x%08x%08x", bits[0], bits[1], bits[2], bits[3]);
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
