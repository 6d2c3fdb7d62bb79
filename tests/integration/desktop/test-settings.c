/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include <glib/gstdio.h>
#include <signal.h>

#define DCONF "ca.desrt.dconf"
#define DCONF_SERVICE "/usr/libexec/dconf-service"
#define SCHEMA "org.example.Editor"
#define WITH_DCONF "GSETTINGS_BACKEND=dconf"

static const char schemas[] =
    "<schemalist>"
    "<enum id='side'><value nick='left' value='0'/><value nick='right' value='1'/></enum>"
    "<flags id='marks'><value nick='tabs' value='1'/><value nick='ends' value='2'/></flags>"
    "<schema id='" SCHEMA "' path='/org/example/editor/'>"
    "  <key name='width' type='u'><range min='1' max='16'/><default>8</default>"
    "    <summary>Of a tab</summary></key>"
    "  <key name='side' enum='side'><default>'left'</default></key>"
    "  <key name='marks' flags='marks'><default>[]</default></key>"
    "  <key name='size' type='(nn)'><default>(1, 1)</default></key>"
    "  <key name='font' type='s'><default>''</default></key>"
    "  <child name='profile' schema='org.example.Profile'/>"
    "</schema>"
    "<schema id='org.example.Profile'><key name='on' "
    "type='b'><default>false</default></key>"
    "<key name='api-token' type='s'><default>'hunter2'</default></key></schema>"
    "</schemalist>";

static const char manifest[] = "{'module': 'desktop', 'settings': {'allow': ['settings'],"
                               " 'writable_schemas': ['" SCHEMA "', 'org.example.Profile:/one/']}}";

/* NULL if dconf is missing. */
static Service *
start_dconf (void)
{
  const char *folder = mcp_test_dir_path (session_get_home (), "data/glib-2.0/schemas");

  if (!session_has (DCONF_SERVICE) || !session_has ("dconf"))
    return NULL;

  g_remove (mcp_test_dir_path (session_get_home (), "config/dconf/user"));
  mcp_test_dir_write (folder, "org.example.gschema.xml", schemas);
  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV ("glib-compile-schemas", "--strict", folder), NULL,
                                 NULL, NULL, NULL),
                   ==, 0);
  return service_start (DCONF, MCP_TEST_STRV (DCONF_SERVICE), NULL);
}

static void
assert_stored (const char *path, const char *text)
{
  g_autofree char *out = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV ("dconf", "read", path), NULL, NULL, &out, NULL), ==,
                   0);
  g_assert_cmpstr (g_strchomp (out), ==, text);
}

static JsonNode *
set (McpTestPeer *peer, const char *schema, const char *key, const char *value)
{
  return mcp_test_peer_call (peer, "set_setting", "{'schema': '%s', 'key': '%s', 'value': %s}",
                             schema, key, value);
}

static void
assert_fails (JsonNode *response, const char *error, const char *message)
{
  mcp_assert_json_contains (mcp_assert_failure (response, error), "message", message);
}

static void
test_read_and_write (void)
{
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (dconf == NULL)
    return;

  /* As hosts start it. */
  peer = session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (WITH_DCONF, "DBUS_SESSION_BUS_ADDRESS"),
                        manifest);
  mcp_assert_json (mcp_test_peer_call (peer, "list_settings_schemas", "{'query': 'example'}"),
                   "result.structuredContent.schemas",
                   "['" SCHEMA "', 'org.example.Profile:PATH']");
  mcp_assert_json (
      mcp_test_peer_call (peer, "get_settings", "{'schema': '" SCHEMA "'}"),
      "result.structuredContent.keys[-1]",
      "{'key': 'width', 'value': 8, 'default': 8, 'summary': 'Of a tab',"
      " 'accepts': {'type': 'integer', 'minimum': 1, 'maximum': 16}, 'writable': true}");

  mcp_assert_json (set (peer, SCHEMA, "width", "'4'"), "result.structuredContent.value", "4");
  assert_stored ("/org/example/editor/width", "uint32 4");
  set (peer, SCHEMA, "font", "'12'");
  assert_stored ("/org/example/editor/font", "'12'");
  set (peer, SCHEMA, "marks", "['ends']");
  assert_stored ("/org/example/editor/marks", "['ends']");
  set (peer, "org.example.Profile:/one/", "on", "true");
  assert_stored ("/one/on", "true");
  mcp_test_peer_finish (peer);
}

static void
test_refusals (void)
{
  static const char *const reads[][3] = {
    { "{'schema': 'org.example.Absent'}", "not_found", "not installed" },
    { "{'schema': ''}", "not_found", "not installed" },
    { "{'schema': '" SCHEMA "', 'key': 'absent'}", "not_found", "no key" },
    { "{'schema': '" SCHEMA "', 'key': 'profile/'}", "not_found", "no key" },
    { "{'schema': '" SCHEMA "', 'key': '.path'}", "not_found", "no key" },
    { "{'schema': '" SCHEMA ":/a/'}", "invalid_arguments", "takes no path" },
    { "{'schema': 'org.example.Profile'}", "invalid_arguments", "relocatable" },
    { "{'schema': 'org.example.Profile:/a//'}", "invalid_arguments", "relocatable" },
  };
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (dconf == NULL)
    return;

  peer = session_serve (MCP_TEST_HANDSHAKE, MCP_TEST_STRV (WITH_DCONF), manifest);
  for (gsize i = 0; i < G_N_ELEMENTS (reads); i++)
    assert_fails (mcp_test_peer_call (peer, "get_settings", "%s", reads[i][0]), reads[i][1],
                  reads[i][2]);

  assert_fails (set (peer, SCHEMA, "width", "17"), "invalid_arguments", "\"maximum\":16");
  assert_fails (set (peer, SCHEMA, "width", "4294967300"), "invalid_arguments", "4294967295");
  assert_fails (set (peer, SCHEMA, "width", "true"), "invalid_arguments", "an integer");
  assert_fails (set (peer, SCHEMA, "side", "'up'"), "invalid_arguments", "[\"left\",\"right\"]");
  assert_fails (set (peer, SCHEMA, "marks", "['x']"), "invalid_arguments", "[\"tabs\",\"ends\"]");
  assert_fails (set (peer, SCHEMA, "size", "[1, 40000]"), "invalid_arguments", "32767 at [1]");
  assert_fails (set (peer, "org.example.Profile:/two/", "on", "true"), "denied",
                "writable_schemas");
  assert_stored ("/org/example/editor/width", "");
  mcp_test_peer_finish (peer);
}

static void
test_watch (const char *revision)
{
  static const char uri[] = "gsettings://" SCHEMA "/side";
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (dconf == NULL)
    return;

  peer = session_serve (revision, MCP_TEST_STRV (WITH_DCONF), manifest);
  session_subscribe (peer, revision, "gsettings://org.example.Absent/key");
  session_subscribe (peer, revision, uri);
  mcp_assert_json_string (mcp_test_peer_request (peer, "resources/read", "{'uri': '%s'}", uri),
                          "result.contents[0].text", "\"left\"");

  mcp_test_run (MCP_TEST_STRV ("dconf", "write", "/org/example/editor/side", "'right'"), NULL, NULL,
                NULL, NULL);
  mcp_assert_json_string (mcp_test_peer_wait_method (peer, "notifications/resources/updated"),
                          "params.uri", uri);
  mcp_assert_json_string (mcp_test_peer_request (peer, "resources/read", "{'uri': '%s'}", uri),
                          "result.contents[0].text", "\"right\"");
  mcp_test_peer_finish (peer);
}

static void
assert_write_fails (const char *const *env, const char *error, const char *message)
{
  g_autoptr (McpTestPeer) peer = session_serve (MCP_TEST_STATELESS, env, manifest);

  assert_fails (set (peer, SCHEMA, "width", "2"), error, message);
  mcp_test_peer_finish (peer);
}

static void
test_no_pretended_write (void)
{
  g_autoptr (Service) dconf = start_dconf ();
  g_autofree char *empty = g_strconcat ("XDG_RUNTIME_DIR=", session_get_home (), NULL);
  g_autofree char *unwritable = g_strconcat (
      "XDG_CONFIG_HOME=", mcp_test_dir_write (session_get_home (), "a-file", ""), NULL);

  if (dconf == NULL)
    return;

  assert_write_fails (MCP_TEST_STRV ("GSETTINGS_BACKEND=memory"), "failed", "GSETTINGS_BACKEND");
  assert_write_fails (MCP_TEST_STRV (WITH_DCONF, "DBUS_SESSION_BUS_ADDRESS", empty), "not_found",
                      "DBUS_SESSION_BUS_ADDRESS");

  g_clear_pointer (&dconf, service_stop);
  assert_write_fails (MCP_TEST_STRV (WITH_DCONF), "not_found", DCONF " is not on the bus");

  dconf = service_start (DCONF, MCP_TEST_STRV (DCONF_SERVICE), MCP_TEST_STRV (unwritable));
  assert_write_fails (MCP_TEST_STRV (WITH_DCONF), "failed", "does not have the new value");
}

static void
test_frozen_service (void)
{
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (dconf == NULL)
    return;

  peer = session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (WITH_DCONF),
                        "{'module': 'desktop', 'timeout': 0.5, 'settings':"
                        " {'allow': ['settings'], 'writable_schemas': ['" SCHEMA "']}}");
  kill (dconf->pid, SIGSTOP);
  mcp_assert_failure (set (peer, SCHEMA, "width", "2"), "timeout");
  mcp_test_peer_finish (peer);

  kill (dconf->pid, SIGCONT);
  assert_stored ("/org/example/editor/width", "");
}

static void
test_secrets_are_withheld (void)
{
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  if (dconf == NULL)
    return;

  peer = session_serve (MCP_TEST_HANDSHAKE, MCP_TEST_STRV (WITH_DCONF), manifest);
  reply = mcp_test_peer_call (peer, "get_settings", "{'schema': 'org.example.Profile:/two/'}");
  mcp_assert_json_contains (reply, "result.structuredContent.keys[0].withheld", "secret_schemas");
  g_assert_null (strstr (mcp_test_peer_get_source (peer, reply), "hunter2"));

  reply =
      mcp_test_peer_request (peer, "resources/read",
                             "{'uri': 'gsettings://org.example.Profile%%3A%%2Ftwo%%2F/api-token'}");
  mcp_assert_json_string (reply, "error.data.error", "denied");

  reply = mcp_test_peer_call (peer, "get_settings", "{'schema': 'org.example.Profile:/one/'}");
  mcp_assert_json_string (reply, "result.structuredContent.keys[0].value", "hunter2");
  mcp_test_peer_finish (peer);
}

static void
test_write_after_lost_bus (void)
{
  g_autofree char *address = session_dup_bus_proxy_variable ();
  g_autoptr (Service) dconf = start_dconf ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (dconf == NULL || !session_has ("xdg-dbus-proxy"))
    return;

  peer = session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (WITH_DCONF, address), manifest);
  for (const char *const *width = MCP_TEST_STRV ("2", "3"); *width != NULL; width++)
    {
      g_autofree char *stored = g_strconcat ("uint32 ", *width, NULL);
      g_autoptr (Service) proxy = service_start_bus_proxy ();

      MCP_TEST_WAIT_UNTIL (mcp_test_json_find (set (peer, SCHEMA, "width", *width),
                                               "result.structuredContent.value") != NULL);
      assert_stored ("/org/example/editor/width", stored);
    }

  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/settings/read-and-write", test_read_and_write);
  g_test_add_func ("/settings/refusals", test_refusals);
  g_test_add_func ("/settings/secrets-are-withheld", test_secrets_are_withheld);
  mcp_test_add_eras ("/settings/watch", test_watch);
  g_test_add_func ("/settings/no-pretended-write", test_no_pretended_write);
  g_test_add_func ("/settings/write-after-lost-bus", test_write_after_lost_bus);
  g_test_add_func ("/settings/frozen-service", test_frozen_service);

  return session_run_tests ();
}
