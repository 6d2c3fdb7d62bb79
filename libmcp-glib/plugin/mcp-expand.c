/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-expand-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-error.h"

#define MAX_NESTING 16

static gboolean expand_into (GString *out, const char *text, const char *workspace, GError **error);

/* The brace that closes the reference whose body starts at @body. */
static const char *
find_end (const char *body)
{
  guint depth = 1;

  for (const char *p = body; *p != '\0' && depth <= MAX_NESTING; p++)
    {
      if (p[0] == '$' && p[1] == '{')
        depth++;
      else if (*p == '}' && --depth == 0)
        return p;
    }

  return NULL;
}

static char *
look_up (const char *name, const char *workspace)
{
  if (workspace != NULL)
    {
      g_autofree char *workspace_name = g_path_get_basename (workspace);
      const char *editor_variables[][2] = {
        { "workspaceFolder", workspace },  { "workspaceFolderBasename", workspace_name },
        { "userHome", g_get_home_dir () }, { "pathSeparator", G_DIR_SEPARATOR_S },
        { "/", G_DIR_SEPARATOR_S },
      };

      for (gsize i = 0; i < G_N_ELEMENTS (editor_variables); i++)
        if (g_str_equal (name, editor_variables[i][0]))
          return g_strdup (editor_variables[i][1]);

      if (g_str_has_prefix (name, "env:"))
        name += strlen ("env:");
    }

  return g_strdup (g_getenv (name));
}

static gboolean
expand_reference (GString *out, char *name, const char *workspace, GError **error)
{
  char *fallback = strstr (name, ":-");
  g_autofree char *value = NULL;

  if (fallback != NULL)
    {
      *fallback = '\0';
      fallback += strlen (":-");
    }

  value = look_up (name, workspace);
  if (fallback != NULL && (value == NULL || *value == '\0'))
    return expand_into (out, fallback, workspace, error);

  if (value != NULL && g_utf8_validate (value, -1, NULL))
    {
      g_string_append (out, value);
      return TRUE;
    }

  if (value != NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("The variable %s is not valid UTF-8"),
                 name);
  else if (g_str_has_prefix (name, "input:"))
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                 _ ("Only an editor can ask for ${%s}; use an environment variable"), name);
  else
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                 _ ("The variable %s is not set; set it, or write ${%s:-default}"), name, name);

  return FALSE;
}

static gboolean
expand_into (GString *out, const char *text, const char *workspace, GError **error)
{
  if (text[0] == '~' && (text[1] == '/' || text[1] == '\0'))
    {
      g_string_append (out, g_get_home_dir ());
      text++;
    }

  while (*text != '\0')
    {
      if (g_str_has_prefix (text, "$${"))
        {
          g_string_append (out, "${");
          text += strlen ("$${");
        }
      else if (g_str_has_prefix (text, "${"))
        {
          const char *body = text + strlen ("${");
          const char *end = find_end (body);
          g_autofree char *reference = NULL;

          if (end == NULL || end == body)
            {
              g_set_error_literal (
                  error, MCP_ERROR, MCP_ERROR_FAILED,
                  _ ("“${” needs a name and a “}”; write “$${” for the plain text"));
              return FALSE;
            }

          reference = g_strndup (body, end - body);
          if (!expand_reference (out, reference, workspace, error))
            return FALSE;
          text = end + 1;
        }
      else
        {
          g_string_append_c (out, *text++);
        }
    }

  return TRUE;
}

char *
mcp_expand (const char *text, const char *workspace, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (!expand_into (out, text, workspace, error))
    return NULL;

  return g_string_free (g_steal_pointer (&out), FALSE);
}
