/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-options.h"

#include "runtime/mcp-paths-private.h"

#include <glib/gi18n.h>

char *
options_expand_path (const char *flag, const char *text, GError **error)
{
  if (*text == '\0')
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _ ("%s cannot be empty"), flag);
      return NULL;
    }

  return mcp_path_expand_home (text);
}
