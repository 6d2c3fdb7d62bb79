/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-random-private.h"

G_BEGIN_DECLS

/* A holder or a version that no other server will pick. It is positive, and small enough for a
 * file offset. */
static inline gint64
store_pick_number (void)
{
  guint64 bits;

  mcp_random_fill (&bits, sizeof bits);
  return (gint64) (bits >> 2) + 1;
}

G_END_DECLS
