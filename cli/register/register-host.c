/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "register/register-host.h"

static const char *
get_codex_home (void)
{
  const char *home = g_getenv ("CODEX_HOME");
  g_autofree char *fallback = g_build_filename (g_get_home_dir (), ".codex", NULL);

  return home != NULL && home[0] != '\0' ? home : g_intern_string (fallback);
}

static const McpCliHost hosts[] = {
  /* Its list for the user is in a file of state that it keeps rewriting. */
  { "claude-code", &mcp_config_json, "mcpServers", NULL, NULL, ".mcp.json" },
  { "claude-desktop", &mcp_config_json, "mcpServers", g_get_user_config_dir,
    "Claude/claude_desktop_config.json", NULL },
  /* It passes on only the variables that are named, and a desktop is found through these. */
  { "codex", &mcp_config_toml, "mcp_servers", get_codex_home, "config.toml", ".codex/config.toml",
    "env_vars",
    "[\"DBUS_SESSION_BUS_ADDRESS\", \"DISPLAY\", \"WAYLAND_DISPLAY\", \"XDG_RUNTIME_DIR\", "
    "\"XDG_CONFIG_HOME\", \"XDG_DATA_HOME\", \"XDG_DATA_DIRS\", \"XDG_STATE_HOME\"]" },
  { "cursor", &mcp_config_json, "mcpServers", g_get_home_dir, ".cursor/mcp.json",
    ".cursor/mcp.json" },
  { "gemini", &mcp_config_json, "mcpServers", g_get_home_dir, ".gemini/settings.json",
    ".gemini/settings.json" },
  { "vscode", &mcp_config_json, "servers", g_get_user_config_dir, "Code/User/mcp.json",
    ".vscode/mcp.json", "type", "\"stdio\"" },
};

const McpCliHost *
mcp_cli_host_get_all (gsize *n_hosts)
{
  *n_hosts = G_N_ELEMENTS (hosts);
  return hosts;
}

const McpCliHost *
mcp_cli_host_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (hosts); i++)
    if (g_str_equal (name, hosts[i].name))
      return &hosts[i];

  return NULL;
}

char *
mcp_cli_host_get_path (const McpCliHost *self, gboolean project)
{
  if (project)
    return self->project_file != NULL ? g_canonicalize_filename (self->project_file, NULL) : NULL;

  return self->user_file != NULL ? g_build_filename (self->get_folder (), self->user_file, NULL)
                                 : NULL;
}
