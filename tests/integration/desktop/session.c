/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include "mcp-test-private.h"

#include <gio/gunixsocketaddress.h>
#include <signal.h>

#define MPRIS_SCRIPT "/usr/lib/mpv-mpris/mpris.so"
#define DAEMON "org.freedesktop.DBus"

static McpTestDir *home;
static GDBusConnection *bus;
static Service *display;

static Service *
service_spawn (GSubprocessFlags flags, const char *const *argv, const char *const *env)
{
  g_autoptr (GSubprocessLauncher) launcher = mcp_test_launcher_new (flags, env);
  g_autoptr (GError) error = NULL;
  Service *self = g_new0 (Service, 1);

  /* Other projects' criticals are not ours to judge. */
  if (!g_str_has_prefix (argv[0], BUILD_DIR))
    g_subprocess_launcher_unsetenv (launcher, "G_DEBUG");

  self->process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_assert_no_error (error);
  self->pid = (GPid) g_ascii_strtoll (g_subprocess_get_identifier (self->process), NULL, 10);
  return self;
}

Service *
service_start (const char *name, const char *const *argv, const char *const *env)
{
  Service *self = service_spawn (G_SUBPROCESS_FLAGS_STDOUT_SILENCE, argv, env);

  self->name = g_strdup (name);
  MCP_TEST_WAIT_UNTIL (name == NULL || session_has_name (name));
  return self;
}

void
service_stop (Service *self)
{
  g_subprocess_force_exit (self->process);
  g_subprocess_wait (self->process, NULL, NULL);
  MCP_TEST_WAIT_UNTIL (self->name == NULL || !session_has_name (self->name));

  g_object_unref (self->process);
  g_free (self->name);
  g_free (self);
}

Service *
service_start_bus_proxy (void)
{
  const char *path = mcp_test_dir_path (session_get_home (), "proxy");

  return service_start (
      NULL, MCP_TEST_STRV ("xdg-dbus-proxy", g_getenv ("DBUS_SESSION_BUS_ADDRESS"), path), NULL);
}

char *
session_dup_bus_proxy_variable (void)
{
  return g_strconcat ("DBUS_SESSION_BUS_ADDRESS=unix:path=",
                      mcp_test_dir_path (session_get_home (), "proxy"), NULL);
}

Service *
service_start_mpv (void)
{
  g_autofree char *silence = g_strnfill ((gsize) 60 * 8000 * 2, 1);

  if (!session_has ("mpv") || !session_has (MPRIS_SCRIPT))
    return NULL;

  return service_start (
      MPV,
      MCP_TEST_STRV ("mpv", "--no-config", "--no-terminal", "--ao=null", "--vo=null", "--pause",
                     "--force-media-title=Quiet", "--script=" MPRIS_SCRIPT, "--demuxer=rawaudio",
                     "--demuxer-rawaudio-channels=1", "--demuxer-rawaudio-rate=8000",
                     mcp_test_dir_write (home, "quiet.raw", silence)),
      NULL);
}

/* What a daemon prints once it is ready. */
static char *
read_first_line (Service *service)
{
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (service->process));
  g_autoptr (GAsyncResult) result = NULL;
  char *line;

  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (output), FALSE);
  g_data_input_stream_read_line_async (output, G_PRIORITY_DEFAULT, NULL, mcp_test_store_result,
                                       &result);
  line = g_data_input_stream_read_line_finish (output, mcp_test_wait_result (&result), NULL, NULL);
  g_assert_nonnull (line);
  return line;
}

static void
enter_home (void)
{
  static const char *const folders[][2] = {
    { "XDG_CACHE_HOME", "cache" }, { "XDG_CONFIG_HOME", "config" }, { "XDG_CONFIG_DIRS", "etc" },
    { "XDG_DATA_HOME", "data" },   { "XDG_STATE_HOME", "state" },   { "XDG_RUNTIME_DIR", "run" },
  };
  static const char *const foreign[] = {
    "AT_SPI_BUS_ADDRESS", "DBUS_STARTER_ADDRESS", "DCONF_PROFILE",       "DISPLAY",
    "WAYLAND_DISPLAY",    "XAUTHORITY",           "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS",
  };
  g_autofree char *address = g_strdup_printf ("unix:path=%s/run/bus", home);
  g_autofree char *nowhere = g_strdup_printf ("unix:path=%s/run/no-system-bus", home);

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_mkdir_with_parents (mcp_test_dir_path (home, folders[i][1]), 0700);
      g_setenv (folders[i][0], mcp_test_dir_path (home, folders[i][1]), TRUE);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (foreign); i++)
    g_unsetenv (foreign[i]);

  g_setenv ("HOME", home, TRUE);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  g_setenv ("DBUS_SYSTEM_BUS_ADDRESS", nowhere, TRUE);
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  g_setenv ("GTK_A11Y", "none", TRUE);
  g_setenv ("NO_AT_BRIDGE", "1", TRUE);
}

static Service *
start_daemon (void)
{
  g_autofree char *config = g_strdup_printf (
      "<busconfig><type>session</type><listen>%s</listen><servicedir>%s/services</servicedir>"
      "<policy context='default'><allow send_destination='*'/><allow receive_sender='*'/>"
      "<allow own='*'/></policy></busconfig>",
      g_getenv ("DBUS_SESSION_BUS_ADDRESS"), home);
  g_autofree char *address = NULL;
  g_autoptr (GError) error = NULL;
  Service *daemon;

  g_mkdir_with_parents (mcp_test_dir_path (home, "services"), 0700);
  daemon =
      service_spawn (G_SUBPROCESS_FLAGS_STDOUT_PIPE,
                     MCP_TEST_STRV ("dbus-daemon", "--print-address", "--nosyslog", "--config-file",
                                    mcp_test_dir_write (home, "bus.conf", config)),
                     NULL);
  address = read_first_line (daemon);
  bus = g_dbus_connection_new_for_address_sync (address,
                                                G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                    G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                NULL, NULL, &error);
  g_assert_no_error (error);
  return daemon;
}

int
session_run_tests (void)
{
  g_autofree char *program = g_find_program_in_path ("dbus-daemon");
  Service *daemon;
  int status;

  if (program == NULL)
    {
      g_print ("1..0 # SKIP dbus-daemon is not installed\n");
      return g_strcmp0 (g_getenv ("CI"), "true") == 0;
    }

  home = mcp_test_dir_new ();
  enter_home ();
  daemon = start_daemon ();

  status = g_test_run ();

  if (display != NULL)
    {
      /* So that it removes its socket. */
      g_subprocess_send_signal (display->process, SIGTERM);
      mcp_test_assert_process_ends (display->pid);
      service_stop (display);
    }
  g_dbus_connection_close_sync (bus, NULL, NULL);
  g_object_unref (bus);
  service_stop (daemon);
  mcp_test_dir_free (home);
  return status;
}

const char *
session_get_home (void)
{
  return home;
}

GDBusConnection *
session_get_bus (void)
{
  return bus;
}

gboolean
session_has (const char *name)
{
  g_autofree char *path = g_find_program_in_path (name);

  if (path != NULL || (g_path_is_absolute (name) && g_file_test (name, G_FILE_TEST_EXISTS)))
    return TRUE;

  mcp_test_skip_missing (name);
  return FALSE;
}

gboolean
session_ensure_display (void)
{
  g_autofree char *number = NULL;
  g_autofree char *name = NULL;

  if (display != NULL)
    return TRUE;
  if (!session_has ("Xvfb"))
    return FALSE;

  display = service_spawn (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                           MCP_TEST_STRV ("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                          "-screen", "0", "1024x768x24"),
                           NULL);
  number = read_first_line (display);
  name = g_strconcat (":", number, NULL);
  return g_setenv ("DISPLAY", name, TRUE);
}

GVariant *
session_call (const char *name,
              const char *path,
              const char *interface,
              const char *method,
              const char *parameters)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) value =
      parameters != NULL ? g_variant_parse (NULL, parameters, NULL, NULL, NULL) : NULL;
  GVariant *reply = g_dbus_connection_call_sync (bus, name, path, interface, method, value, NULL,
                                                 G_DBUS_CALL_FLAGS_NO_AUTO_START,
                                                 MCP_TEST_HUNG_SECONDS * 1000, NULL, &error);

  g_assert_no_error (error);
  return reply;
}

static void
ask_about (const char *name, const char *method, const char *format, gpointer location)
{
  g_autofree char *parameters = g_strdup_printf ("('%s',)", name);
  g_autoptr (GVariant) reply = session_call (DAEMON, "/", DAEMON, method, parameters);

  g_variant_get (reply, format, location);
}

gboolean
session_has_name (const char *name)
{
  gboolean owned;

  ask_about (name, "NameHasOwner", "(b)", &owned);
  return owned;
}

GPid
session_get_owner_pid (const char *name)
{
  guint32 pid;

  ask_about (name, "GetConnectionUnixProcessID", "(u)", &pid);
  return (GPid) pid;
}

void
session_add_service_file (const char *name, const char *command)
{
  g_autofree char *file = g_strdup_printf ("services/%s.service", name);
  g_autofree char *text = g_strdup_printf ("[D-BUS Service]\nName=%s\nExec=%s\n", name, command);

  mcp_test_dir_write (home, file, text);
  g_variant_unref (session_call (DAEMON, "/", DAEMON, "ReloadConfig", NULL));
}

GSocket *
session_add_mute_bus (char **out_variable)
{
  static guint n_made;
  g_autofree char *name = g_strdup_printf ("mute-bus-%u", n_made++);
  const char *path = mcp_test_dir_path (home, name);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_assert_true (g_socket_bind (socket, address, FALSE, NULL) && g_socket_listen (socket, NULL));
  *out_variable = g_strconcat ("DBUS_SESSION_BUS_ADDRESS=unix:path=", path, NULL);
  return socket;
}

McpTestPeer *
session_serve (const char *revision, const char *const *env, const char *manifest)
{
  const char *path = mcp_test_dir_write_json (home, "plugin.json", "%s", manifest);
  McpTestPeer *peer = mcp_test_peer_spawn_full (
      revision, &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", path), .env = env });

  mcp_test_peer_handshake (peer);
  return peer;
}

void
session_subscribe (McpTestPeer *peer, const char *revision, const char *uri)
{
  g_autofree char *filter = g_strdup_printf ("{'resourceSubscriptions': ['%s']}", uri);

  if (mcp_test_is_stateless (revision))
    mcp_test_peer_listen (peer, filter);
  else
    mcp_assert_json (mcp_test_peer_request (peer, "resources/subscribe", "{'uri': '%s'}", uri),
                     "result", "{}");
}
