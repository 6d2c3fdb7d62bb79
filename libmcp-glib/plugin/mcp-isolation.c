/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-isolation-private.h"

#include <glib/gi18n-lib.h>
#include <sysexits.h>
#include <unistd.h>

#include "runtime/mcp-log-private.h"
#include "server/mcp-server-private.h"

/* Carries the text, so that a restart after a broken edit still has the version that worked. */
#define TEXT_VARIABLE "MCP_GLIB_ISOLATED_MANIFEST"
/* Linux takes 128 KiB for one variable. A longer manifest is read from its file again. */
#define MAX_TEXT 100000
#define PATHS_VARIABLE "MCP_GLIB_PRIVATE_PATHS"
#define GRACE_SECONDS 2

static void
write_deadlines (GString *out, McpManifest *manifest)
{
  const char *separator = "";

  MCP_JSON_FOREACH (tool, mcp_json_get (manifest->root, "tools"))
    {
      g_autofree char *name = g_strconcat (manifest->prefix, tool->key, NULL);
      const McpJson *timeout = mcp_json_get (tool, "timeout");

      if (timeout == NULL)
        continue;

      g_string_append (out, separator);
      mcp_json_write_string (out, name, -1);
      g_string_append_c (out, ':');
      mcp_json_write (out, timeout);
      separator = ",";
    }
}

McpManifest *
mcp_isolation_wrap (McpManifest *manifest,
                    const char *const *command,
                    McpPathSet *private_paths,
                    GError **error)
{
  g_autofree char *paths = mcp_path_set_to_string (private_paths);
  g_autoptr (GString) text = g_string_new ("{\"command\":");
  g_autoptr (McpManifestFile) file = NULL;
  McpManifest *wrapper;

  mcp_json_write_string (text, command[0], -1);
  g_string_append (text, ",\"args\":[");
  for (gsize i = 1; command[i] != NULL; i++)
    {
      mcp_json_write_string (text, command[i], -1);
      g_string_append_c (text, ',');
    }
  g_string_append (text, "\"--isolated\",");
  mcp_json_write_string (text, manifest->file->path, -1);

  g_string_append (text, "],\"env\":{\"" TEXT_VARIABLE "\":");
  if (strlen (manifest->file->text) <= MAX_TEXT)
    mcp_json_write_string (text, manifest->file->text, -1);
  else
    g_string_append (text, "null");

  g_string_append (text, ",\"" PATHS_VARIABLE "\":");
  mcp_json_write_string (text, paths, -1);
  g_string_append (text, "},\"settings\":{\"_isolated\":{");
  write_deadlines (text, manifest);
  g_string_append (text, "}}}");

  file = mcp_manifest_file_parse (NULL, text->str, error);
  if (file == NULL)
    return NULL;

  /* The child applies the prefix, the filters and the concurrency limit. */
  wrapper = mcp_manifest_new (file, manifest->name, mcp_json_document_get_root (file->document),
                              NULL, error);
  if (wrapper != NULL)
    {
      wrapper->timeout = manifest->timeout;
      wrapper->isolated = mcp_manifest_ref (manifest);
      wrapper->max_concurrency = MCP_BULKHEAD_UNLIMITED;
    }

  return wrapper;
}

void
mcp_isolation_inherit_paths (McpPathSet *private_paths)
{
  mcp_path_set_add_from_string (private_paths, g_getenv (PATHS_VARIABLE) ?: "");
}

McpManifestFile *
mcp_isolation_read (const char *path, GError **error)
{
  const char *text = g_getenv (TEXT_VARIABLE);

  return text != NULL ? mcp_manifest_file_parse (path, text, error)
                      : mcp_manifest_file_read (path, error);
}

static gboolean
dispatch_when_ready (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return callback (user_data);
}

/* A thread cannot be stopped. The parent starts the process again. */
static gboolean
end_process (gpointer name)
{
  g_message (_ ("“%s” still runs %d s after it was cancelled; ending its process"), (char *) name,
             GRACE_SECONDS);
  mcp_log_flush (1);
  _exit (EX_SOFTWARE);
}

static void
start_grace (GCancellable *cancellable, gpointer source)
{
  g_source_set_ready_time (source, g_get_monotonic_time () + GRACE_SECONDS * G_USEC_PER_SEC);
}

gboolean
mcp_isolation_run_blocking (McpServer *server,
                            McpRequest *request,
                            McpHandler handler,
                            gpointer user_data,
                            GError **error)
{
  static GSourceFuncs alarm_funcs = { .dispatch = dispatch_when_ready };
  g_autoptr (GSource) source = g_source_new (&alarm_funcs, sizeof (GSource));
  GCancellable *cancellable = mcp_request_get_cancellable (request);
  gboolean served;
  gulong id;

  g_source_set_callback (source, end_process, g_strdup (mcp_request_get_name (request)), g_free);
  g_source_attach (source, mcp_server_get_context (server));
  id = g_cancellable_connect (cancellable, G_CALLBACK (start_grace), source, NULL);

  served = handler (request, user_data, error);

  g_cancellable_disconnect (cancellable, id);
  g_source_destroy (source);
  return served;
}
