/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "doctor/doctor.h"

/* Each script prints a character for every stage that it gets past. */
typedef enum
{
  STAGE_RUNTIME,
  STAGE_TYPELIB,
  STAGE_LIBRARY,
  STAGE_OVERRIDE,
  N_STAGES,
} Stage;

typedef struct
{
  const char *check;
  const char *programs[3]; /* the first that has the runtime is taken */
  const char *script;
  const char *package;
  const char *variable; /* where the override is looked for */
  const char *folder;
} Language;

static const Language languages[] = {
  /* The working directory is no place to import from. */
  { "python",
    { "python3", "/usr/bin/python3" },
    "import sys; sys.path = [folder for folder in sys.path if folder]\n"
    "import gi; gi.require_version; print('.', end='')\n"
    "gi.require_version('McpGLib', '1'); print('.', end='')\n"
    "from gi.repository import McpGLib; McpGLib.json_parse('1', -1); print('.', end='')\n"
    "McpGLib.Server.tool; print('.', end='')\n",
    "PyGObject (python3-gi)",
    "PYTHONPATH",
    PYTHON_DIR },
  { "gjs",
    { "gjs" },
    "let passed = '.';\n"
    "try {\n"
    "  imports.gi.versions.McpGLib = '1'; const { McpGLib } = imports.gi; passed += '.';\n"
    "  McpGLib.json_parse('1', -1); passed += '.';\n"
    "  if (McpGLib.MODULE_URI) passed += '.';\n"
    "} finally { print(passed); }\n",
    "GJS (gjs)",
    "GJS_PATH",
    GJS_DIR },
};

static char *
find_remedy (const Language *language, Stage stage)
{
  g_autofree char *build_tree = mcp_cli_find_in_build_tree (".");
  const char *const variables[] = { [STAGE_TYPELIB] = "GI_TYPELIB_PATH",
                                    [STAGE_LIBRARY] = "LD_LIBRARY_PATH",
                                    [STAGE_OVERRIDE] = language->variable };
  const char *const folders[] = { [STAGE_TYPELIB] = LIBDIR "/girepository-1.0",
                                  [STAGE_LIBRARY] = LIBDIR,
                                  [STAGE_OVERRIDE] = language->folder };

  if (stage == STAGE_RUNTIME)
    return g_strdup_printf (_ ("To write servers in this language, install %s."),
                            language->package);
  if (!HAVE_INTROSPECTION)
    return g_strdup (_ ("Build mcp-glib with -Dintrospection=enabled."));
  if (build_tree != NULL)
    return g_strdup_printf (_ ("Install mcp-glib, or work in “meson devenv -C %s”."), build_tree);

  return g_strdup_printf (_ ("Add %s to %s, also in the environment that hosts give the server."),
                          folders[stage], variables[stage]);
}

static void
check_language (McpDoctor *self, const Language *language)
{
  static const char *const details[] = {
    [STAGE_RUNTIME] = N_ ("it is missing, or cannot use GObject libraries"),
    [STAGE_TYPELIB] = N_ ("it does not find the typelib McpGLib-1"),
    [STAGE_LIBRARY] = N_ ("it cannot load libmcp-glib-1"),
    [STAGE_OVERRIDE] = N_ ("it does not find the override"),
    [N_STAGES] = N_ ("it has the typelib and the override"),
  };
  g_autofree char *remedy = NULL;
  const char *program = NULL;
  Stage stage = STAGE_RUNTIME;

  for (gsize i = 0; stage == STAGE_RUNTIME && language->programs[i] != NULL; i++)
    {
      const char *argv[] = { language->programs[i], "-c", language->script, NULL };
      g_autofree char *output = NULL;
      g_autofree char *cause = NULL;

      mcp_doctor_run (argv, &output, &cause);
      stage = MIN (strspn (output, "."), N_STAGES);
      program = language->programs[i];
    }

  if (stage < N_STAGES)
    remedy = find_remedy (language, stage);

  mcp_doctor_add (self, language->check, stage < N_STAGES ? MCP_FINDING_WARNING : MCP_FINDING_OK,
                  remedy, "%s: %s", program, _ (details[stage]));
}

void
mcp_doctor_check_bindings (McpDoctor *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (languages); i++)
    check_language (self, &languages[i]);
}
