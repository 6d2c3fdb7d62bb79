/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "random-id.h"

#include <errno.h>
#include <unistd.h>

char *
random_id_new (void)
{
  guint32 bits[4];

  if (getentropy (bits, sizeof bits) != 0)
    g_error ("The kernel gives no random bytes: %s", g_strerror (errno));

  return g_strdup_printf ("%08x%08x%08x%08x", bits[0], bits[1], bits[2], bits[3]);
}
