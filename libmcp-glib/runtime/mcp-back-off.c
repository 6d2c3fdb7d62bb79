/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-back-off.h"

#include <math.h>

#define MAX_DOUBLINGS 64

/**
 * mcp_back_off:
 * @n_retries: how often it was tried again already
 * @first: the wait before the first retry
 * @longest: the longest wait
 *
 * Gets how long to wait before trying something again that keeps failing. The wait doubles with
 * each retry.
 *
 * Where many callers can fail at the same moment, multiply it by a random factor.
 *
 * Returns: the wait, in the unit of @first and @longest
 *
 * Since: 1.2
 */
double
mcp_back_off (guint n_retries, double first, double longest)
{
  return fmin (ldexp (first, (int) MIN (n_retries, MAX_DOUBLINGS)), longest);
}
