/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Maps a document in JSON or YAML to tools, and sends no request. */

#include "fuzz.h"
#include "openapi/openapi-paths.h"

#include <sys/mman.h>
#include <unistd.h>

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("openapi", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autoptr (JsonObject) manifest = json_object_new ();
  g_autoptr (HttpSettings) settings = NULL;
  GQueue operations = G_QUEUE_INIT;
  const char *bad_key;

  /* Without a base URL, the document has to name a server before any operation is read. */
  if (size % 2 == 0)
    json_object_set_string_member (manifest, "base_url", "http://127.0.0.1:9/?fixed=1");
  settings = http_settings_new (manifest, &bad_key, NULL);

  g_assert_cmpint (write (fd, data, size), ==, size);
  openapi_paths_read (path, settings, &operations, NULL);
  close (fd);

  for (GList *l = operations.head; l != NULL; l = l->next)
    {
      const OpenapiOperation *operation = l->data;
      g_autoptr (GError) error = NULL;
      g_autoptr (McpSchema) schema = NULL;

      if (operation->error == NULL)
        schema = mcp_schema_new (mcp_tool_get_input_schema (operation->tool), &error);
      if (!g_error_matches (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX))
        g_assert_no_error (error);
    }

  g_queue_clear_full (&operations, (GDestroyNotify) openapi_operation_free);
  return 0;
}
