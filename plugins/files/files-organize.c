/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tools that change where things are: create_directory, move_file and trash_file. */

#include "config.h"

#include "files-result.h"
#include "files-tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define MAX_DEPTH 100

static void
answer (McpRequest *request, JsonObject *object, const char *verb, FilesEntry *entry)
{
  g_autofree char *text = g_strdup_printf ("%s %s.", verb, files_entry_get_path (entry));

  files_set_text (object, "path", files_entry_get_path (entry));
  files_answer (request, text, object);
}

static gboolean
create_directory (McpRequest *request, FilesPolicy *policy, GError **error)
{
  g_autoptr (FilesEntry) entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_WRITE, error);
  g_autoptr (JsonObject) object = json_object_new ();
  struct stat info;

  if (entry == NULL || !files_entry_prepare (entry, NULL, &info, error))
    return FALSE;

  if (!S_ISDIR (info.st_mode) &&
      mkdirat (files_entry_get_folder (entry), files_entry_get_name (entry), 0777) < 0)
    return files_fail (files_entry_get_path (entry), error);

  json_object_set_boolean_member (object, "created", info.st_mode == 0);
  answer (request, object, info.st_mode == 0 ? "Created" : "There already is the folder", entry);
  return TRUE;
}

/* A folder that is about to be moved. */
typedef struct
{
  const FilesDeny *deny;
  GCancellable *cancellable;
  const char *from;
  const char *to; /* NULL for the trash */
  guint depth;
} Passage;

/* A rule that holds on one side only, which the move would get around. */
static const char *
find_evaded_rule (const FilesDeny *deny, const char *from, const char *to)
{
  for (FilesAccess access = FILES_ACCESS_READ; access <= FILES_ACCESS_WRITE; access++)
    {
      const char *before = files_deny_find (deny, from, access);
      const char *after = to != NULL ? files_deny_find (deny, to, access) : NULL;

      if ((before == NULL) != (after == NULL))
        return before != NULL ? before : after;
    }

  return NULL;
}

static gboolean check_contents (int parent, const char *name, Passage *passage, GError **error);

static gboolean
check_child (int folder, const char *name, gpointer data, GError **error)
{
  const Passage *outer = data;
  g_autofree char *from = g_build_filename (outer->from, name, NULL);
  g_autofree char *to = outer->to != NULL ? g_build_filename (outer->to, name, NULL) : NULL;
  const char *rule = find_evaded_rule (outer->deny, from, to);

  if (rule != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                   "That would move '%s' past the rule '%s' of the setting 'deny'.", from, rule);
      return FALSE;
    }

  return !g_cancellable_set_error_if_cancelled (outer->cancellable, error) &&
         check_contents (folder, name,
                         &(Passage){ outer->deny, outer->cancellable, from, to, outer->depth + 1 },
                         error);
}

static gboolean
check_contents (int parent, const char *name, Passage *passage, GError **error)
{
  struct stat info;

  if (fstatat (parent, name, &info, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR (info.st_mode))
    return TRUE;
  if (passage->depth < MAX_DEPTH)
    return files_read_folder (parent, name, passage->from, check_child, passage, error);

  g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, "'%s' is more than %d folders deep.",
               passage->from, MAX_DEPTH);
  return FALSE;
}

/* Whether @source, with all that it holds, may go to @destination or else to the trash. */
static gboolean
check_move (McpRequest *request,
            FilesPolicy *policy,
            FilesEntry *source,
            FilesEntry *destination,
            GError **error)
{
  Passage passage = {
    .deny = files_policy_get_settings (policy)->deny,
    .cancellable = mcp_request_get_cancellable (request),
    .from = files_entry_get_real_path (source),
    .to = destination != NULL ? files_entry_get_real_path (destination) : NULL,
  };
  struct stat info;

  return files_entry_find (source, &info, error) &&
         files_policy_check_movable (policy, passage.from, error) &&
         (passage.to == NULL || files_policy_check_movable (policy, passage.to, error)) &&
         check_contents (files_entry_get_folder (source), files_entry_get_name (source), &passage,
                         error);
}

static FilesEntry *
get_entry (McpRequest *request, FilesPolicy *policy, const char *argument, GError **error)
{
  return files_entry_new (policy, mcp_request_get_string (request, argument),
                          FILES_ENTRY_WRITE | FILES_ENTRY_NO_FOLLOW, error);
}

/* Not g_file_new_for_path(), which may load gvfs and wait for the session bus. */
static GFile *
get_file (FilesEntry *entry)
{
  return g_vfs_get_file_for_path (g_vfs_get_local (), files_entry_get_real_path (entry));
}

static gboolean
refuse_to_overwrite (FilesEntry *destination, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'%s' exists, and is never overwritten. 'destination' is the whole new path.",
               files_entry_get_path (destination));
  return FALSE;
}

static gboolean
move (FilesEntry *source, FilesEntry *destination, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) from = get_file (source);
  g_autoptr (GFile) to = get_file (destination);

  if (renameat2 (files_entry_get_folder (source), files_entry_get_name (source),
                 files_entry_get_folder (destination), files_entry_get_name (destination),
                 RENAME_NOREPLACE) == 0)
    return TRUE;
  if (errno == EEXIST)
    return refuse_to_overwrite (destination, error);
  if (errno != EXDEV && errno != EINVAL)
    return files_fail (files_entry_get_path (source), error);

  /* To another file system, or on one such as NFS that lacks the flag. */
  return g_file_move (from, to, G_FILE_COPY_NOFOLLOW_SYMLINKS | G_FILE_COPY_ALL_METADATA,
                      cancellable, NULL, NULL, error);
}

static gboolean
move_file (McpRequest *request, FilesPolicy *policy, GError **error)
{
  g_autoptr (FilesEntry) source = get_entry (request, policy, "source", error);
  g_autoptr (FilesEntry) destination =
      source != NULL ? get_entry (request, policy, "destination", error) : NULL;
  g_autoptr (JsonObject) object = json_object_new ();
  struct stat info;

  if (destination == NULL || !check_move (request, policy, source, destination, error))
    return FALSE;

  if (files_path_is_within (files_entry_get_real_path (destination),
                            files_entry_get_real_path (source)))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'%s' cannot be moved onto or into itself.", files_entry_get_path (source));
      return FALSE;
    }

  if (!files_entry_prepare (destination, source, &info, error))
    return FALSE;
  if (info.st_mode != 0)
    return refuse_to_overwrite (destination, error);
  if (!move (source, destination, mcp_request_get_cancellable (request), error))
    return FALSE;

  answer (request, object, "Moved to", destination);
  return TRUE;
}

static gboolean
trash_file (McpRequest *request, FilesPolicy *policy, GError **error)
{
  g_autoptr (FilesEntry) entry = get_entry (request, policy, "path", error);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GError) cause = NULL;
  g_autoptr (GFile) file = NULL;

  if (entry == NULL || !check_move (request, policy, entry, NULL, error))
    return FALSE;

  file = get_file (entry);
  if (!g_file_trash (file, mcp_request_get_cancellable (request), &cause))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "Nothing was removed: %s", cause->message);
      return FALSE;
    }

  answer (request, object, "Moved to the trash:", entry);
  return TRUE;
}

#define PATH_SCHEMA                                                         \
  "{'type': 'object', 'required': ['path'], 'additionalProperties': false," \
  " 'properties': {'path': {'type': 'string'}}}"

const FilesTool files_create_directory_tool = {
  .name = "create_directory",
  .description = "Creates a folder, and those above it. One that exists is left as it is.",
  .input_schema = PATH_SCHEMA,
  .hints = MCP_TOOL_HINTS_IDEMPOTENT | MCP_TOOL_HINTS_NON_DESTRUCTIVE,
  .handler = create_directory,
};

const FilesTool files_move_tool = {
  .name = "move_file",
  .description = "Moves or renames a file or folder, and creates the folders on the way. It never "
                 "overwrites anything.",
  .input_schema =
      "{'type': 'object', 'required': ['source', 'destination'], 'additionalProperties': false,"
      " 'properties': {"
      "  'source': {'type': 'string'},"
      "  'destination': {'type': 'string', 'description': 'The new path, with the name'}}}",
  .handler = move_file,
};

const FilesTool files_trash_tool = {
  .name = "trash_file",
  .description = "Moves a file or folder to the trash, from where the user can restore it.",
  .input_schema = PATH_SCHEMA,
  .handler = trash_file,
};
