/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* mcp-glib login, and the programs that use what it saves. Each test has a home and a bus of its
 * own, so the user's browser and keyring are out of reach. */

#include "program-helpers.h"
#include "provider.h"

#include <glib/gstdio.h>

typedef struct
{
  Provider *provider;
  McpTestDir *home;
  GStrv env;
} Fixture;

static void
set_env (Fixture *f, const char *name, const char *value)
{
  f->env = g_environ_setenv (f->env, name, value, TRUE);
}

static void
set_up (Fixture *f, gconstpointer data)
{
  static const char *const folders[] = { "HOME",           "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
                                         "XDG_DATA_HOME",  "XDG_DATA_DIRS",   "XDG_STATE_HOME",
                                         "XDG_RUNTIME_DIR" };
  g_autofree char *entry = NULL;

  f->provider = provider_new ();
  f->home = mcp_test_dir_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    set_env (f, folders[i], f->home);
  set_env (f, "DBUS_SESSION_BUS_ADDRESS", "disabled:");

  entry = g_strdup_printf (
      "[Desktop Entry]\nType=Application\nName=Browser\nExec=%s %%u\n",
      mcp_test_dir_write_script (f->home, "browser",
                                 "#!/usr/bin/env python3\n"
                                 "import sys, urllib.request as r\n"
                                 "r.build_opener(r.ProxyHandler({})).open(sys.argv[1]).read()\n"));
  mcp_test_dir_write (f->home, "applications/browser.desktop", entry);
  mcp_test_dir_write (f->home, "mimeapps.list",
                      "[Default Applications]\nx-scheme-handler/http=browser.desktop\n");
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  provider_free (f->provider);
  mcp_test_dir_free (f->home);
  g_strfreev (f->env);
}

/* Runs mcp-glib with @words and --url, and looks for @part in all that it prints. */
static void
assert_run (Fixture *f, const char *const *words, int status, const char *part)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_autofree char *both = NULL;
  int actual;

  g_strv_builder_add (builder, CLI);
  g_strv_builder_addv (builder, (const char **) words);
  g_strv_builder_add_many (builder, "--url", f->provider->url, NULL);
  argv = g_strv_builder_end (builder);

  actual =
      mcp_test_run ((const char *const *) argv, (const char *const *) f->env, NULL, &out, &err);
  both = g_strconcat (out, err, NULL);
  mcp_assert_contains (both, part);
  g_assert_cmpint (actual, ==, status);
  g_assert_null (strstr (both, "access-"));
  g_assert_null (strstr (both, "s3cret"));
}

static const char *
get_file (Fixture *f)
{
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA256, f->provider->url, -1);
  g_autofree char *name = g_strdup_printf ("mcp-glib/logins/%s.json", key);

  return mcp_test_dir_path (f->home, name);
}

static void
use_and_log_out (Fixture *f)
{
  assert_run (f, MCP_TEST_STRV ("call", "read"), 0, "granted");
  f->provider->serves_strangers = TRUE;
  assert_run (f, MCP_TEST_STRV ("call", "read"), 0, "granted");
  f->provider->serves_strangers = FALSE;

  for (guint i = 1; i <= 2; i++)
    {
      f->provider->access_expired = TRUE;
      assert_run (f, MCP_TEST_STRV ("call", "read"), 0, "granted");
      g_assert_cmpuint (f->provider->refreshes, ==, i);
    }

  assert_run (f, MCP_TEST_STRV ("login", "--logout"), 0, "Logged out");
  assert_run (f, MCP_TEST_STRV ("call", "read"), 1, "mcp-glib login");
  g_assert_cmpuint (f->provider->authorizations, ==, 1);
}

static void
test_file (Fixture *f, gconstpointer data)
{
  GStatBuf info;

  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  g_assert_no_errno (g_stat (get_file (f), &info));
  g_assert_cmpint (info.st_mode & 0777, ==, 0600);
  use_and_log_out (f);
}

static void
test_file_of_version_1 (Fixture *f, gconstpointer data)
{
  g_autofree char *sample = mcp_test_dir_read (SAMPLES, "version-1/login.json");
  g_autoptr (GString) login = g_string_new (sample);

  /* The provider then knows the sample's tokens. */
  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  g_string_replace (login, "ORIGIN", f->provider->origin, 0);
  g_assert_true (g_file_set_contents_full (get_file (f), login->str, -1,
                                           G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
  use_and_log_out (f);
}

static void
test_bad_file (Fixture *f, gconstpointer data)
{
  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  g_assert_no_errno (g_chmod (get_file (f), 0644));
  assert_run (f, MCP_TEST_STRV ("list"), 1, "only you can read");
  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  assert_run (f, MCP_TEST_STRV ("list"), 0, "read");

  g_assert_true (g_file_set_contents_full (get_file (f), "{\"version\": 2}", -1,
                                           G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
  assert_run (f, MCP_TEST_STRV ("list"), 1, "another version");
}

static void
test_refused_refresh (Fixture *f, gconstpointer status)
{
  g_autofree char *login = NULL;

  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  f->provider->refusal_status = GPOINTER_TO_UINT (status);
  f->provider->access_expired = f->provider->refresh_expired = TRUE;

  for (guint i = 0; i < 2; i++)
    assert_run (f, MCP_TEST_STRV ("call", "read"), 1, "has expired; run \"mcp-glib login");

  g_assert_cmpuint (f->provider->refreshes, ==, 1);
  g_assert_true (g_file_get_contents (get_file (f), &login, NULL, NULL));
  g_assert_null (strstr (login, "_token"));
}

static void
test_scope (Fixture *f, gconstpointer data)
{
  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  assert_run (f, MCP_TEST_STRV ("call", "write"), 1, "The scope \"write\" is needed");
  assert_run (f, MCP_TEST_STRV ("login", "--scope", "write"), 0, "Logged in");
  assert_run (f, MCP_TEST_STRV ("call", "write"), 0, "granted");
  g_assert_cmpstr (f->provider->scope, ==, "read write");
  assert_run (f, MCP_TEST_STRV ("login", "--scope", "mail", "--scope", "print"), 0, "Logged in");
  mcp_assert_contains (f->provider->scope, "mail print");

  /* A login that fails leaves the old one. */
  f->provider->user_declines = TRUE;
  assert_run (f, MCP_TEST_STRV ("login"), 1, "access_denied");
  assert_run (f, MCP_TEST_STRV ("call", "write"), 0, "granted");
}

static void
test_interrupted (Fixture *f, gconstpointer data)
{
  McpTestSpawn spawn = { MCP_TEST_STRV (CLI, "login", "--no-browser", "--url", f->provider->url),
                         (const char *const *) f->env };
  g_autoptr (McpTestPeer) login = mcp_test_peer_spawn_full (MCP_TEST_STATELESS, &spawn);

  mcp_test_peer_wait_stderr (login, "/authorize?");
  mcp_test_peer_signal (login, SIGINT);
  g_assert_cmpint (mcp_test_peer_wait_exit (login), ==, -SIGINT);
  g_assert_false (g_file_test (get_file (f), G_FILE_TEST_EXISTS));
}

static void
test_client_credentials (Fixture *f, gconstpointer data)
{
  const char *secret = mcp_test_dir_write (f->home, "secret", "s3cret:&\n");

  assert_run (f, MCP_TEST_STRV ("login", "--client-credentials"), 2, "--client-secret-file");
  assert_run (f,
              MCP_TEST_STRV ("login", "--client-credentials", "--client-id", "robot",
                             "--client-secret-file", secret),
              0, "Logged in");
  f->provider->access_expired = TRUE;
  assert_run (f, MCP_TEST_STRV ("call", "read"), 0, "granted");
  g_assert_cmpuint (f->provider->tokens, ==, 2);
  g_assert_cmpuint (f->provider->authorizations, ==, 0);
}

static void
test_issuer (Fixture *f, gconstpointer data)
{
  g_autofree char *other = g_strconcat (f->provider->origin, "/other", NULL);

  assert_run (f, MCP_TEST_STRV ("login", "--issuer", other), 1, other);
  g_assert_cmpuint (f->provider->registrations, ==, 0);
  assert_run (f, MCP_TEST_STRV ("login", "--issuer", f->provider->origin), 0, "Logged in");
}

static void
test_port_in_use (Fixture *f, gconstpointer data)
{
  const char *port = strrchr (f->provider->origin, ':') + 1;

  assert_run (f, MCP_TEST_STRV ("login", "--port", "65536"), 2, "--port");
  assert_run (f, MCP_TEST_STRV ("login", "--port", port), 1, "Address already in use");
  g_assert_cmpuint (f->provider->authorizations, ==, 0);
}

static void
test_client_metadata_url (Fixture *f, gconstpointer data)
{
  f->provider->metadata_extra = ", 'client_id_metadata_document_supported': true";
  assert_run (f, MCP_TEST_STRV ("login", "--client-metadata-url", "https://app.invalid/me.json"), 0,
              "client_id=https%3A%2F%2Fapp.invalid%2Fme.json");
  g_assert_cmpuint (f->provider->registrations, ==, 0);
  use_and_log_out (f);
}

static void
test_proxies_share_a_login (Fixture *f, gconstpointer data)
{
  const char *manifest =
      mcp_test_dir_write_json (f->home, "remote.json", "{'url': '%s'}", f->provider->url);
  McpTestSpawn spawn = { MCP_TEST_STRV (SERVER, "--plugin", manifest),
                         (const char *const *) f->env };
  McpTestPeer *proxies[3];
  gint64 ids[G_N_ELEMENTS (proxies)];

  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  for (gsize i = 0; i < G_N_ELEMENTS (proxies); i++)
    {
      proxies[i] = mcp_test_peer_spawn_full (MCP_TEST_STATELESS, &spawn);
      MCP_TEST_WAIT_UNTIL (g_str_equal (list_tools (proxies[i]), "read"));
    }

  f->provider->access_expired = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (proxies); i++)
    ids[i] = mcp_test_peer_send_call (proxies[i], "read", "{}");
  for (gsize i = 0; i < G_N_ELEMENTS (proxies); i++)
    {
      mcp_assert_json_string (mcp_test_peer_wait_response (proxies[i], ids[i]),
                              "result.content[0].text", "granted");
      mcp_test_peer_finish (proxies[i]);
      mcp_test_peer_free (proxies[i]);
    }

  g_assert_cmpuint (f->provider->refreshes, ==, 1);
}

#ifdef HAVE_LIBSECRET
/* Not GTestDBus, whose forked watcher reports the memory of our threads as leaked. */
static GSubprocess *
start_bus (Fixture *f)
{
  const char *path = mcp_test_dir_path (f->home, "bus");
  g_autofree char *address = g_strconcat ("unix:path=", path, NULL);
  g_autofree char *config =
      g_strdup_printf ("<busconfig><listen>%s</listen><policy context='default'>"
                       "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/>"
                       "</policy></busconfig>",
                       address);
  GSubprocess *bus = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "setpriv", "--pdeathsig=KILL", "dbus-daemon",
      "--print-address", "--config-file", mcp_test_dir_write (f->home, "bus.conf", config), NULL);
  char byte;

  g_assert_cmpint (g_input_stream_read (g_subprocess_get_stdout_pipe (bus), &byte, 1, NULL, NULL),
                   ==, 1);
  set_env (f, "DBUS_SESSION_BUS_ADDRESS", address);
  return bus;
}

/* Later releases find a login by these attributes. */
static void
assert_in_keyring (Fixture *f)
{
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA256, f->provider->url, -1);
  g_autofree char *attributes =
      g_strdup_printf ("{'xdg:schema': 'org.mcpglib.Login', 'server': '%s'}", key);
  g_autofree char *items = NULL;

  mcp_test_run (MCP_TEST_STRV ("gdbus", "call", "--session", "--dest=org.freedesktop.secrets",
                               "--object-path=/org/freedesktop/secrets",
                               "--method=org.freedesktop.Secret.Service.SearchItems", attributes),
                (const char *const *) f->env, NULL, &items, NULL);
  mcp_assert_contains (items, "/collection/");
}

static void
test_keyring (Fixture *f, gconstpointer data)
{
  g_autofree char *program = g_find_program_in_path ("gnome-keyring-daemon");
  g_autoptr (GSubprocess) bus = NULL;
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autoptr (GSubprocess) keyring = NULL;

  if (program == NULL)
    {
      mcp_test_skip_missing ("gnome-keyring");
      return;
    }

  /* libsecret 0.20 leaks parts of its D-Bus replies. The other tests cover our own code. */
  set_env (f, "LSAN_OPTIONS", "detect_leaks=0");

  bus = start_bus (f);
  g_subprocess_launcher_set_environ (launcher, f->env);
  g_subprocess_launcher_set_stdin_file_path (launcher,
                                             mcp_test_dir_write (f->home, "password", "test"));
  keyring = g_subprocess_launcher_spawn (launcher, NULL, program, "--foreground", "--unlock",
                                         "--components=secrets", NULL);
  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV ("gdbus", "wait", "--session", "org.freedesktop.secrets"),
                    (const char *const *) f->env, NULL, NULL, NULL),
      ==, 0);

  assert_run (f, MCP_TEST_STRV ("login"), 0, "Logged in");
  g_assert_false (g_file_test (get_file (f), G_FILE_TEST_EXISTS));
  assert_in_keyring (f);
  use_and_log_out (f);

  g_subprocess_force_exit (keyring);
  g_subprocess_wait (keyring, NULL, NULL);
  g_subprocess_force_exit (bus);
  g_subprocess_wait (bus, NULL, NULL);
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add ("/login/file", Fixture, NULL, set_up, test_file, tear_down);
  g_test_add ("/login/file-of-version-1", Fixture, NULL, set_up, test_file_of_version_1, tear_down);
  g_test_add ("/login/bad-file", Fixture, NULL, set_up, test_bad_file, tear_down);
  g_test_add ("/login/refresh-refused-with-200", Fixture, GUINT_TO_POINTER (200), set_up,
              test_refused_refresh, tear_down);
  g_test_add ("/login/refresh-refused-with-400", Fixture, GUINT_TO_POINTER (400), set_up,
              test_refused_refresh, tear_down);
  g_test_add ("/login/refresh-refused-with-403", Fixture, GUINT_TO_POINTER (403), set_up,
              test_refused_refresh, tear_down);
  g_test_add ("/login/scope", Fixture, NULL, set_up, test_scope, tear_down);
  g_test_add ("/login/interrupted", Fixture, NULL, set_up, test_interrupted, tear_down);
  g_test_add ("/login/client-credentials", Fixture, NULL, set_up, test_client_credentials,
              tear_down);
  g_test_add ("/login/issuer", Fixture, NULL, set_up, test_issuer, tear_down);
  g_test_add ("/login/port-in-use", Fixture, NULL, set_up, test_port_in_use, tear_down);
  g_test_add ("/login/client-metadata-url", Fixture, NULL, set_up, test_client_metadata_url,
              tear_down);
  g_test_add ("/login/proxies-share-a-login", Fixture, NULL, set_up, test_proxies_share_a_login,
              tear_down);
#ifdef HAVE_LIBSECRET
  g_test_add ("/login/keyring", Fixture, NULL, set_up, test_keyring, tear_down);
#endif

  return g_test_run ();
}
