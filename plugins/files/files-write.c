/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* g_base64_decode() would skip what it does not know, and write a damaged file. */
static GBytes *
decode_content (McpRequest *request, GError **error)
{
  const char *content = mcp_request_get_string (request, "content");
  gsize length = strlen (content);
  guchar *data;

  if (g_strcmp0 (mcp_request_get_string (request, "encoding"), "base64") != 0)
    return g_bytes_new_static (content, length);

  if (length % 4 != 0 || !g_str_has_prefix ("==", content + strspn (content, BASE64_DIGITS)))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'content' is not base64 with padding and without line breaks.");
      return NULL;
    }

  data = g_base64_decode (content, &length);
  return g_bytes_new_take (data, length);
}

/* These two leave the cause in errno. */
static gboolean
write_all (int fd, GBytes *content)
{
  gsize length;
  const char *data = g_bytes_get_data (content, &length);

  for (gssize done; length > 0; data += done, length -= done)
    if ((done = TEMP_FAILURE_RETRY (write (fd, data, length))) < 0)
      return FALSE;

  return fsync (fd) == 0;
}

static gboolean
copy_permissions (int fd, const struct stat *old)
{
  /* Only root can give a file away, but its group may be one of ours. */
  if (fchown (fd, old->st_uid, old->st_gid) < 0 && fchown (fd, (uid_t) -1, old->st_gid) < 0)
    g_debug ("Cannot keep the owner of a file: %s", g_strerror (errno));

  return fchmod (fd, old->st_mode & 0777) == 0;
}

/* GLib's own atomic write takes a path, which could be made to lead elsewhere after our check. */
static gboolean
replace (const FilesPlace *place,
         const struct stat *old,
         GBytes *content,
         GCancellable *cancellable,
         GError **error)
{
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *temporary = g_strconcat (".", unique, ".tmp", NULL);
  g_auto (FilesFd) fd = openat (place->folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                old != NULL ? 0600 : 0666);
  gboolean done;

  if (fd < 0)
    return files_fail (place->path, error);

  if ((old != NULL && !copy_permissions (fd, old)) || !write_all (fd, content))
    done = files_fail (place->path, error);
  else if (g_cancellable_set_error_if_cancelled (cancellable, error))
    done = FALSE;
  else
    done = renameat (place->folder, temporary, place->folder, place->name) == 0 ||
           files_fail (place->path, error);

  if (!done)
    unlinkat (place->folder, temporary, 0);
  return done;
}

static gboolean
write_file (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (GBytes) content = decode_content (request, error);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (FilesPlace) place = NULL;
  g_autofree char *text = NULL;
  struct stat old;
  gboolean exists;

  if (content == NULL)
    return FALSE;

  place = files_place_new (user_data, mcp_request_get_string (request, "path"),
                           FILES_PLACE_MAKE_FOLDERS, error);
  if (place == NULL)
    return FALSE;

  exists = files_place_stat (place, &old, NULL);
  if (exists && !files_place_require_file (place, &old, error))
    return FALSE;
  /* A rename would replace a read-only file all the same. */
  if (exists && faccessat (place->folder, place->name, W_OK, 0) < 0)
    return files_fail (place->path, error);

  if (!replace (place, exists ? &old : NULL, content, mcp_request_get_cancellable (request), error))
    return FALSE;

  files_set_text (object, "path", place->path);
  json_object_set_int_member (object, "size", (gint64) g_bytes_get_size (content));
  json_object_set_boolean_member (object, "created", !exists);
  text = g_strdup_printf ("%s %s with %" G_GSIZE_FORMAT " bytes.", exists ? "Replaced" : "Created",
                          place->path, g_bytes_get_size (content));
  files_answer (request, text, object);
  return TRUE;
}

const FilesTool files_write_tool = {
  .name = "write_file",
  .description = "Creates a file, with its folders, or replaces all of one in a single step.",
  .input_schema =
      "{ \"type\": \"object\", \"required\": [\"path\", \"content\"],"
      "  \"additionalProperties\": false, \"properties\": {"
      "    \"path\": { \"type\": \"string\" },"
      "    \"content\": { \"type\": \"string\" },"
      "    \"encoding\": { \"type\": \"string\", \"enum\": [\"text\", \"base64\"] } } }",
  .hints = MCP_TOOL_HINTS_IDEMPOTENT,
  .handler = write_file,
};
