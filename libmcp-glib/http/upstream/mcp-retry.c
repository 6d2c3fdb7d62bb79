/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <libsoup/soup.h>
#include <math.h>

#include "http/upstream/mcp-retry-private.h"
#include "runtime/mcp-back-off.h"

#define FIRST_BACK_OFF 0.2
#define LONGEST_BACK_OFF 10.0
#define STATUS_TOO_MANY_REQUESTS 429

gboolean
mcp_retry_status_is_transient (guint status)
{
  switch (status)
    {
    case SOUP_STATUS_REQUEST_TIMEOUT:
    case STATUS_TOO_MANY_REQUESTS:
    case SOUP_STATUS_INTERNAL_SERVER_ERROR:
    case SOUP_STATUS_BAD_GATEWAY:
    case SOUP_STATUS_SERVICE_UNAVAILABLE:
    case SOUP_STATUS_GATEWAY_TIMEOUT:
      return TRUE;
    default:
      return FALSE;
    }
}

gboolean
mcp_retry_error_is_transient (const GError *error)
{
  if (error->domain == G_RESOLVER_ERROR)
    return error->code == G_RESOLVER_ERROR_TEMPORARY_FAILURE;
  if (error->domain == G_TLS_ERROR)
    return error->code == G_TLS_ERROR_EOF;

  return error->domain == G_IO_ERROR;
}

double
mcp_retry_get_back_off (guint retries)
{
  double ceiling = mcp_back_off (retries, FIRST_BACK_OFF, LONGEST_BACK_OFF);

  return g_random_double_range (ceiling / 2, ceiling);
}

double
mcp_retry_parse_after (const char *value, GDateTime *now)
{
  g_autoptr (GDateTime) date = NULL;
  guint64 seconds;

  if (value == NULL)
    return -1;
  if (g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT64, &seconds, NULL))
    return MIN (seconds, G_MAXINT32);

  date = soup_date_time_new_from_http_string (value);
  if (date == NULL)
    return -1;

  return MAX (ceil ((double) g_date_time_difference (date, now) / G_TIME_SPAN_SECOND), 0);
}
