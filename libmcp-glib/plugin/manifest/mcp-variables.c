/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-variables-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-error.h"
#include "runtime/mcp-keyring-private.h"
#include "runtime/mcp-text-file-private.h"

#define MAX_NESTING 16
#define MAX_SECRET_SIZE (64 * 1024)
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct _McpVariables
{
  char *directory;
  char *workspace;
  McpFileStamps *stamps; /* NULL once it is sealed */
  GHashTable *secrets;   /* by reference, such as "file:token" */
};

typedef struct
{
  char *value;
  GError *error;
} Secret;

typedef struct
{
  McpVariables *variables;
  McpBareNames bare_names;
  const char *const *left_to_child;
} Expansion;

static gboolean expand_into (const Expansion *expansion,
                             GString *out,
                             const char *text,
                             GError **error);

static void
secret_free (Secret *secret)
{
  g_free (secret->value);
  g_clear_error (&secret->error);
  g_free (secret);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Secret, secret_free)

McpVariables *
mcp_variables_new (const char *directory, const char *workspace, McpFileStamps *stamps)
{
  McpVariables *self = g_new0 (McpVariables, 1);

  self->directory = g_strdup (directory);
  self->workspace = g_strdup (workspace);
  self->stamps = mcp_file_stamps_ref (stamps);
  self->secrets =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) secret_free);
  return self;
}

void
mcp_variables_seal (McpVariables *self)
{
  g_clear_pointer (&self->stamps, mcp_file_stamps_unref);
}

void
mcp_variables_free (McpVariables *self)
{
  g_clear_pointer (&self->stamps, mcp_file_stamps_unref);
  g_hash_table_unref (self->secrets);
  g_free (self->workspace);
  g_free (self->directory);
  g_free (self);
}

/* Secrets */

static char *
read_secret_file (McpVariables *self, const char *name, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (name, self->directory);
  char *text;

  if (self->stamps != NULL)
    mcp_file_stamps_add (self->stamps, path);

  /* Opening a pipe would wait for a writer. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no file %s"), path);
      return NULL;
    }

  text = mcp_text_file_read (path, MAX_SECRET_SIZE, error);
  for (gsize end = text != NULL ? strlen (text) : 0;
       end > 0 && strchr ("\r\n", text[end - 1]) != NULL; end--)
    text[end - 1] = '\0';
  return text;
}

static char *
read_keyring (McpVariables *self, const char *name, GError **error)
{
  const McpKeyring *keyring = mcp_keyring_load (error);

  return keyring != NULL ? keyring->look_up (name, error) : NULL;
}

static const struct
{
  const char *scheme;
  /* Fails with G_IO_ERROR_NOT_FOUND where a default applies. */
  char *(*read) (McpVariables *self, const char *name, GError **error);
} secret_stores[] = {
  { "file:", read_secret_file },
  { "keyring:", read_keyring },
};

static char *
look_up_secret (const Expansion *expansion, gsize store, const char *name, GError **error)
{
  McpVariables *self = expansion->variables;
  g_autoptr (GString) reference = g_string_new (secret_stores[store].scheme);
  gsize start = reference->len;
  g_autoptr (Secret) unkept = NULL;
  Secret *secret;

  if (!expand_into (expansion, reference, name + start, error))
    return NULL;

  secret = g_hash_table_lookup (self->secrets, reference->str);
  if (secret == NULL)
    {
      secret = g_new0 (Secret, 1);
      secret->value = secret_stores[store].read (self, reference->str + start, &secret->error);
      if (self->stamps != NULL)
        g_hash_table_insert (self->secrets, g_strdup (reference->str), secret);
      else
        unkept = secret;
    }

  if (secret->error != NULL)
    g_propagate_error (error, g_error_copy (secret->error));
  return g_strdup (secret->value);
}

/* Variables */

static char *
look_up_editor_variable (const char *workspace, const char *name)
{
  g_autofree char *workspace_name = g_path_get_basename (workspace);
  const char *variables[][2] = {
    { "workspaceFolder", workspace },  { "workspaceFolderBasename", workspace_name },
    { "userHome", g_get_home_dir () }, { "pathSeparator", G_DIR_SEPARATOR_S },
    { "/", G_DIR_SEPARATOR_S },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    if (g_str_equal (name, variables[i][0]))
      return g_strdup (variables[i][1]);

  return g_strdup (g_getenv (g_str_has_prefix (name, "env:") ? name + strlen ("env:") : name));
}

static char *
look_up (const Expansion *expansion, const char *name, GError **error)
{
  const char *workspace = expansion->variables->workspace;
  g_autofree char *value = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (secret_stores); i++)
    if (g_str_has_prefix (name, secret_stores[i].scheme))
      return look_up_secret (expansion, i, name, error);

  value =
      workspace != NULL ? look_up_editor_variable (workspace, name) : g_strdup (g_getenv (name));
  if (value != NULL && g_utf8_validate (value, -1, NULL))
    return g_steal_pointer (&value);

  if (value != NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("The variable %s is not valid UTF-8"),
                 name);
  else if (g_str_has_prefix (name, "input:"))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("Only an editor can ask for ${%s}; use an environment variable"), name);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The variable %s is not set; set it, or write ${%s:-default}"), name, name);
  return NULL;
}

/* The first @mark in the reference whose body starts at @body, outside the references within it. */
static const char *
find_in_reference (const char *body, const char *mark)
{
  guint depth = 0;

  for (const char *p = body; *p != '\0' && depth < MAX_NESTING; p++)
    {
      if (depth == 0 && strncmp (p, mark, strlen (mark)) == 0)
        return p;

      if (p[0] == '$' && p[1] == '{')
        depth++;
      else if (*p == '}' && depth > 0)
        depth--;
    }

  return NULL;
}

static gboolean
expand_reference (const Expansion *expansion, GString *out, const char *body, GError **error)
{
  const char *fallback = find_in_reference (body, ":-");
  g_autofree char *name = fallback != NULL ? g_strndup (body, fallback - body) : g_strdup (body);
  g_autoptr (GError) cause = NULL;
  g_autofree char *value = look_up (expansion, name, &cause);
  gboolean is_unset = g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);

  if (fallback != NULL && (is_unset || g_strcmp0 (value, "") == 0))
    return expand_into (expansion, out, fallback + strlen (":-"), error);

  if (is_unset && expansion->left_to_child != NULL &&
      g_strv_contains (expansion->left_to_child, name))
    value = g_strconcat ("${", name, "}", NULL);

  if (value == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  g_string_append (out, value);
  return TRUE;
}

/* Expands the $NAME at @text, if it is one and is set. Returns how many bytes that took. */
static gsize
expand_bare_name (const Expansion *expansion, GString *out, const char *text, gboolean at_start)
{
  gsize length = *text == '$' ? strspn (text + 1, NAME_CHARACTERS) : 0;
  g_autofree char *name = NULL;
  const char *value;

  if (length == 0 || expansion->bare_names == MCP_BARE_NAMES_TEXT ||
      (expansion->bare_names == MCP_BARE_NAMES_ALONE && (!at_start || text[1 + length] != '\0')))
    return 0;

  name = g_strndup (text + 1, length);
  value = g_getenv (name);
  if (value == NULL || !g_utf8_validate (value, -1, NULL))
    return 0;

  g_string_append (out, value);
  return 1 + length;
}

static gboolean
expand_into (const Expansion *expansion, GString *out, const char *text, GError **error)
{
  const char *start = text;

  if (text[0] == '~' && (text[1] == '/' || text[1] == '\0'))
    {
      g_string_append (out, g_get_home_dir ());
      text++;
    }

  while (*text != '\0')
    {
      gsize length;

      if (strncmp (text, "$${", 3) == 0)
        {
          g_string_append (out, "${");
          text += strlen ("$${");
        }
      else if (strncmp (text, "${", 2) == 0)
        {
          const char *body = text + strlen ("${");
          const char *end = find_in_reference (body, "}");
          g_autofree char *reference = NULL;

          if (end == NULL || end == body)
            {
              g_set_error_literal (
                  error, MCP_ERROR, MCP_ERROR_FAILED,
                  _ ("“${” needs a name and a “}”; write “$${” for the plain text"));
              return FALSE;
            }

          reference = g_strndup (body, end - body);
          if (!expand_reference (expansion, out, reference, error))
            return FALSE;

          text = end + 1;
        }
      else if ((length = expand_bare_name (expansion, out, text, text == start)) > 0)
        {
          text += length;
        }
      else
        {
          g_string_append_c (out, *text++);
        }
    }

  return TRUE;
}

char *
mcp_variables_expand (McpVariables *self,
                      const char *text,
                      McpBareNames bare_names,
                      const char *const *left_to_child,
                      GError **error)
{
  const Expansion expansion = { self, bare_names, left_to_child };
  g_autoptr (GString) out = g_string_new (NULL);

  if (!expand_into (&expansion, out, text, error))
    return NULL;

  return g_string_free (g_steal_pointer (&out), FALSE);
}
