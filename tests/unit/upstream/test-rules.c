/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pure functions: nothing here opens a socket or looks up a name. */

#include <mcp-glib-http.h>

#include "http/common/mcp-address-private.h"
#include "http/common/mcp-host-policy-private.h"
#include "http/common/mcp-url-private.h"
#include "http/upstream/mcp-breaker-private.h"
#include "http/upstream/mcp-retry-private.h"

static void
test_address_classes (void)
{
  static const char *const addresses[] = {
    [MCP_ADDRESS_PUBLIC] =
        "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 "
        "172.32.0.0 192.169.0.0 223.255.255.255 2600::1 ::ffff:11.0.0.1 "
        "64:ff9b::b00:1 2002:b00:1::",
    [MCP_ADDRESS_LOOPBACK] = "127.0.0.1 127.255.255.255 ::1 ::ffff:127.0.0.1 2002:7f00:1::",
    [MCP_ADDRESS_PRIVATE] = "10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 172.16.0.0 "
                            "172.31.255.255 192.168.1.1 fc00::1 fdff::1 fec0::1 64:ff9b::a00:1",
    [MCP_ADDRESS_LINK_LOCAL] = "169.254.0.0 169.254.255.255 fe80::1 febf::1 ::ffff:169.254.1.1",
    [MCP_ADDRESS_RESERVED] =
        "0.0.0.0 0.1.2.3 192.0.0.8 192.0.2.1 198.19.0.1 203.0.113.1 224.0.0.1 "
        "255.255.255.255 :: ::10.0.0.1 ff02::1 2001::1 2001:db8::1 64:ff9b:1::1",
  };

  for (guint expected = 0; expected < G_N_ELEMENTS (addresses); expected++)
    {
      g_auto (GStrv) texts = g_strsplit (addresses[expected], " ", -1);

      for (char **text = texts; *text != NULL; text++)
        {
          g_autoptr (GInetAddress) address = g_inet_address_new_from_string (*text);

          if (mcp_address_classify (address) != expected)
            g_test_fail_printf ("%s is not %s", *text, mcp_address_class_to_string (expected));
        }
    }
}

static McpHostPolicy *
new_policy (const char *entry, GError **error)
{
  return mcp_host_policy_new ((const char *const[]){ entry, NULL }, error);
}

static void
test_host_entries (void)
{
  static const struct
  {
    const char *entry;
    const char *host;
    guint16 port;
    gboolean allowed;
  } cases[] = {
    { "api.example", "API.example.", 443, TRUE },
    { "api.example", "xapi.example", 443, FALSE },
    { "api.example", "api.example.other.example", 443, FALSE },
    { "api.example:8443", "api.example", 8443, TRUE },
    { "api.example:8443", "api.example", 443, FALSE },
    { "*.api.example", "a.b.api.example", 80, TRUE },
    { "*.api.example", "api.example", 80, FALSE },
    { "*.api.example", "xapi.example", 80, FALSE },
    { "bücher.example", "xn--bcher-kva.example", 80, TRUE },
    { "*", "any.example", 80, TRUE },
    { "*", "11.0.0.1", 80, TRUE },
    { "*", "10.0.0.1", 80, FALSE },
    { "*", "::ffff:169.254.1.1", 80, FALSE },
    { "api.example", "11.0.0.1", 80, FALSE },
    { "10.0.0.0/8", "10.1.2.3", 80, TRUE },
    { "10.0.0.0/8", "::ffff:10.1.2.3", 80, TRUE },
    { "10.0.0.0/8", "192.168.0.1", 80, FALSE },
    { "10.0.0.0/8", "intranet.example", 80, FALSE },
    { "::1", "::1", 80, TRUE },
    { "[::1]:81", "::1", 81, TRUE },
    { "[::1]:81", "::1", 80, FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpHostPolicy) policy = new_policy (cases[i].entry, NULL);

      if (mcp_host_policy_check_host (policy, cases[i].host, cases[i].port, NULL) !=
          cases[i].allowed)
        g_test_fail_printf ("%s is misjudged under %s", cases[i].host, cases[i].entry);
    }
}

static void
test_a_name_does_not_allow_its_private_address (void)
{
  g_autoptr (McpHostPolicy) by_name = new_policy ("intranet.example", NULL);
  g_autoptr (McpHostPolicy) by_range = new_policy ("10.0.0.0/24:80", NULL);
  g_autoptr (GInetAddress) private = g_inet_address_new_from_string ("10.0.0.7");
  g_autoptr (GInetAddress) public = g_inet_address_new_from_string ("11.0.0.7");
  g_autoptr (GError) error = NULL;

  g_assert_true (mcp_host_policy_check_address (by_name, public, 80, NULL));
  g_assert_false (mcp_host_policy_check_address (by_name, private, 80, &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_DENIED);
  g_assert_true (mcp_host_policy_check_address (by_range, private, 80, NULL));
  g_assert_false (mcp_host_policy_check_address (by_range, private, 22, NULL));
}

static void
test_malformed_entries (void)
{
  static const char *const entries[] = {
    "",      ":80",      "https://api.example", "api.example/v1",
    "api.*", "*example", "a.example:0",         "10.0.0.0/33",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (new_policy (entries[i], &error));
      g_assert_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS);
    }
}

static void
test_malformed_urls (void)
{
  static const char *const urls[] = {
    "",
    "api.example/secret",
    "file:///secret",
    "http://",
    "http://a b/",
    "http://a%0d%0ab/",
    "http://user:secret@api.example/",
    "http://api.example:0/",
    "http://api.example:65536/",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (urls); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (mcp_url_parse (NULL, urls[i], &error));
      g_assert_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS);
      g_assert_null (strstr (error->message, "secret"));
    }
}

static void
test_origin (void)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, "HTTPS://API.example:443/a?key=secret", NULL);
  g_autofree char *origin = mcp_url_dup_origin (url);

  g_assert_cmpstr (origin, ==, "https://api.example");
  g_assert_cmpuint (mcp_url_get_port (url), ==, 443);
}

static void
test_retry_after (void)
{
  g_autoptr (GDateTime) now = g_date_time_new_utc (2030, 1, 1, 0, 0, 0);

  g_assert_cmpfloat (mcp_retry_parse_after ("120", now), ==, 120);
  g_assert_cmpfloat (mcp_retry_parse_after ("Tue, 01 Jan 2030 00:01:00 GMT", now), ==, 60);
  g_assert_cmpfloat (mcp_retry_parse_after ("Mon, 31 Dec 2029 00:00:00 GMT", now), ==, 0);
  g_assert_cmpfloat (mcp_retry_parse_after ("-1", now), ==, -1);
  g_assert_cmpfloat (mcp_retry_parse_after ("soon", now), ==, -1);
}

static void
test_back_off (void)
{
  g_assert_cmpfloat (mcp_retry_get_back_off (0), !=, mcp_retry_get_back_off (0));
  for (guint retries = 0; retries < 5; retries++)
    g_assert_cmpfloat (mcp_retry_get_back_off (retries), <=, mcp_retry_get_back_off (retries + 1));
  g_assert_cmpfloat (mcp_retry_get_back_off (100), <=, 10);
}

static void
test_breaker (void)
{
  g_autoptr (McpBreaker) breaker = mcp_breaker_new ();

  mcp_breaker_configure (breaker, 2, 100);
  mcp_breaker_record_failure (breaker, "a", 1);
  mcp_breaker_record_success (breaker, "a");
  mcp_breaker_record_failure (breaker, "a", 2);
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 3), ==, MCP_BREAKER_CLOSED);

  mcp_breaker_record_failure (breaker, "a", 10);
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 109), ==, MCP_BREAKER_OPEN);
  g_assert_cmpint (mcp_breaker_admit (breaker, "b", 109), ==, MCP_BREAKER_CLOSED);
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 110), ==, MCP_BREAKER_PROBE);
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 111), ==, MCP_BREAKER_OPEN);

  /* That probe never reported. */
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 210), ==, MCP_BREAKER_PROBE);
  mcp_breaker_record_success (breaker, "a");
  g_assert_cmpint (mcp_breaker_admit (breaker, "a", 211), ==, MCP_BREAKER_CLOSED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/upstream/address/classes", test_address_classes);
  g_test_add_func ("/upstream/hosts/entries", test_host_entries);
  g_test_add_func ("/upstream/hosts/a-name-does-not-allow-its-private-address",
                   test_a_name_does_not_allow_its_private_address);
  g_test_add_func ("/upstream/hosts/malformed", test_malformed_entries);
  g_test_add_func ("/upstream/url/malformed", test_malformed_urls);
  g_test_add_func ("/upstream/url/origin", test_origin);
  g_test_add_func ("/upstream/retry/after", test_retry_after);
  g_test_add_func ("/upstream/retry/back-off", test_back_off);
  g_test_add_func ("/upstream/breaker/opens-probes-and-closes", test_breaker);

  return g_test_run ();
}
