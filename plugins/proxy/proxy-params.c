/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-params.h"

#include "proxy-rounds.h"
#include "proxy-util.h"

#define CALLER "mcp-glib/caller"
#define IDEMPOTENCY_KEY "mcp-glib/idempotencyKey"

static void
set_meta (JsonObject *changes, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (proxy_object_ensure (changes, "_meta"), key, text);
}

static void
resolve_alias (McpRequest *request, ProxyAliases *aliases, JsonObject *changes)
{
  const char *method = mcp_request_get_method (request);
  const char *name = mcp_request_get_name (request);
  const char *uri = proxy_aliases_import (aliases, name);

  if (uri == name)
    return;

  if (g_str_equal (method, "resources/read"))
    {
      json_object_set_string_member (changes, "uri", uri);
    }
  else if (g_str_equal (method, "completion/complete"))
    {
      json_object_set_string_member (proxy_object_ensure (changes, "ref"), "type", "ref/resource");
      json_object_set_string_member (proxy_object_ensure (changes, "ref"), "uri", uri);
    }
}

char *
proxy_params_write (McpRequest *request,
                    McpPlugin *plugin,
                    ProxyAliases *aliases,
                    const char *protocol_version,
                    const char *progress_token,
                    GError **error)
{
  g_autoptr (JsonObject) changes = json_object_new ();

  if (!proxy_rounds_resume (request, changes, error))
    return NULL;

  resolve_alias (request, aliases, changes);
  set_meta (changes, "progressToken", progress_token);

  /* An isolated module learns what it would in our process. */
  if (mcp_plugin_is_isolating (plugin))
    {
      set_meta (changes, CALLER, mcp_request_get_caller (request));
      set_meta (changes, IDEMPOTENCY_KEY, mcp_request_get_idempotency_key (request));
    }

  return mcp_request_dup_params_text (request, protocol_version, changes);
}
