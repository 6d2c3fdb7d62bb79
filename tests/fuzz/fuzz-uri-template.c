/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A template, a newline, and a URI to match against it. */

#include "fuzz.h"
#include "protocol/mcp-uri-template-private.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) variables = NULL;
  g_autofree char *text = NULL;
  g_autofree char *uri = NULL;
  McpUriTemplate *template;

  if (!fuzz_split (data, size, &text, &uri))
    return 0;

  template = mcp_uri_template_new (text, &error);
  g_assert_true ((template == NULL) == (error != NULL));
  if (template != NULL)
    {
      variables = mcp_uri_template_match (template, uri);
      mcp_uri_template_free (template);
    }

  return 0;
}
