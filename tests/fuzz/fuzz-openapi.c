/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Maps a document in JSON or YAML to tools, and sends no request. */

#include "fuzz.h"
#include "http-openapi.h"

#include <sys/mman.h>
#include <unistd.h>

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

static gboolean
loader_is_running (void)
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);
  const char *id;

  while ((id = g_dir_read_name (threads)) != NULL)
    {
      g_autofree char *path = g_strdup_printf ("/proc/self/task/%s/comm", id);
      g_autofree char *name = NULL;

      if (g_file_get_contents (path, &name, NULL, NULL) && g_str_equal (name, "mcp-openapi\n"))
        return TRUE;
    }

  return FALSE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const HttpService service;
  int fd = memfd_create ("openapi", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autoptr (GAsyncResult) result = NULL;
  HttpApi *api;

  g_assert_cmpint (write (fd, data, size), ==, size);
  http_api_load_async (path, &service, on_loaded, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  close (fd);

  /* While a thread ends, the search for leaks cannot see who holds GLib's data for it. */
  while (loader_is_running ())
    g_thread_yield ();

  api = http_api_load_finish (result, NULL);
  for (guint i = 0; api != NULL && i < api->operations->len; i++)
    {
      const HttpOperation *operation = g_ptr_array_index (api->operations, i);
      g_autoptr (GError) error = NULL;
      g_autoptr (McpTool) tool = NULL;

      if (operation->error == NULL)
        tool = mcp_tool_new_from_json (operation->tool, &error);
      g_assert_no_error (error);
    }

  g_clear_pointer (&api, http_api_free);
  return 0;
}
