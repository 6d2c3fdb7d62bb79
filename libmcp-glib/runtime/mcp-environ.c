/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-environ.h"

/* A name that ends in _ stands for all that start so. */

/* clang-format off */
static const char *const basic_names[] = {
  "HOME", "LOGNAME", "PATH", "TMPDIR", "TZ", "USER",
  "LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY",
  "LC_NUMERIC", "LC_TIME",
  NULL,
};

static const char *const session_names[] = {
  "SHELL", "LC_ADDRESS", "LC_IDENTIFICATION", "LC_MEASUREMENT", "LC_NAME", "LC_PAPER",
  "LC_TELEPHONE", "LOCPATH", "LOCALE_ARCHIVE", "TZDIR",

  /* Where programs find their parts. */
  "XDG_", "LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "GJS_PATH", "GIO_EXTRA_MODULES", "GIO_MODULE_DIR",
  "GSETTINGS_SCHEMA_DIR", "GST_PLUGIN_PATH", "GDK_PIXBUF_MODULE_FILE", "GTK_PATH",
  "PKG_CONFIG_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "VIRTUAL_ENV", "CONDA_PREFIX",
  "PYENV_ROOT", "NODE_PATH", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME", "ASDF_DIR", "ASDF_DATA_DIR",
  "JAVA_HOME", "CLASSPATH", "GOPATH", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "GEM_HOME",
  "GEM_PATH", "PERL5LIB", "DOTNET_ROOT",

  /* The desktop session. */
  "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DESKTOP_SESSION", "DBUS_SESSION_BUS_ADDRESS",
  "DBUS_SYSTEM_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS", "PULSE_SERVER", "PIPEWIRE_REMOTE", "BROWSER",
  "GSETTINGS_BACKEND", "DCONF_PROFILE", "GDK_BACKEND", "GDK_SCALE", "GDK_DPI_SCALE",
  "GSK_RENDERER", "GTK_A11Y", "GTK_IM_MODULE", "GTK_MODULES", "GTK_THEME", "QT_ACCESSIBILITY",
  "QT_IM_MODULE", "QT_QPA_PLATFORM", "QT_QPA_PLATFORMTHEME", "XCURSOR_SIZE", "XCURSOR_THEME",
  "XMODIFIERS",

  /* Proxies and certificates. */
  "http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy",
  "HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY",
  "SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",

  /* Where a program that was built with a sanitizer leaves its reports. */
  "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "G_DEBUG", "G_SLICE",
  NULL,
};
/* clang-format on */

static gboolean
is_listed (const char *const *list, const char *name)
{
  for (; *list != NULL; list++)
    if (g_str_has_suffix (*list, "_") ? g_str_has_prefix (name, *list) : g_str_equal (name, *list))
      return TRUE;

  return FALSE;
}

static GStrv
add_listed (GStrv environment, const char *const *list)
{
  g_auto (GStrv) names = g_listenv ();

  for (gsize i = 0; names[i] != NULL; i++)
    if (is_listed (list, names[i]))
      environment = g_environ_setenv (environment, names[i], g_getenv (names[i]), TRUE);

  return environment;
}

/**
 * mcp_environ_new_minimal:
 *
 * Gives what a command needs of this process's environment: the user, the locale and `PATH`. Any
 * other variable may be a secret.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the variables
 *
 * Since: 1.2
 */
char **
mcp_environ_new_minimal (void)
{
  return add_listed (g_environ_setenv (NULL, "TERM", "dumb", TRUE), basic_names);
}

/**
 * mcp_environ_new_for_session:
 *
 * Is [func@environ_new_minimal] for another server or an application. It adds the search paths, the
 * desktop session, and the settings for proxies and certificates.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the variables
 *
 * Since: 1.2
 */
char **
mcp_environ_new_for_session (void)
{
  return add_listed (mcp_environ_new_minimal (), session_names);
}
