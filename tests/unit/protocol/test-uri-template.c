/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-test.h"
#include "protocol/mcp-uri-template-private.h"

static void
assert_match (const char *text, const char *uri, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpUriTemplate) template = mcp_uri_template_new (text, &error);
  g_autoptr (JsonObject) values = NULL;
  g_autoptr (JsonNode) node = NULL;

  g_test_message ("%s against %.80s", text, uri);
  g_assert_no_error (error);
  values = mcp_uri_template_match (template, uri);
  g_assert_cmpint (values != NULL, ==, expected != NULL);

  if (expected != NULL)
    {
      node = json_node_init_object (json_node_alloc (), values);
      mcp_assert_json (node, "", expected);
    }
}

static void
test_operators (void)
{
  assert_match ("a://plain", "a://plain", "{}");
  assert_match ("a://{id}/data", "a://12/data", "{'id': '12'}");
  assert_match ("a://{who}", "a://Hello%20W%C3%B6rld%2F", "{'who': 'Hello Wörld/'}");
  assert_match ("a://{who}/x", "a://me@example.org/x", "{'who': 'me@example.org'}");
  assert_match ("a:{x,y}", "a:1024,768", "{'x': '1024', 'y': '768'}");
  assert_match ("file:///{+path}/here", "file:///a/here/b/here", "{'path': 'a/here/b'}");
  assert_match ("a:x{#part}", "a:x#a/b", "{'part': 'a/b'}");
  assert_match ("a:{name}{.ext}", "a:x.tar.gz", "{'name': 'x.tar', 'ext': 'gz'}");
  assert_match ("a:{name}{.ext}", "a:x", "{'name': 'x'}");
  assert_match ("a:{/x,y}", "a:/1", "{'x': '1'}");
  assert_match ("a:{/list*}{/last}", "a:/r/g/b", "{'list': ['r', 'g'], 'last': 'b'}");
  assert_match ("a:{list*}", "a:r,g", "{'list': ['r', 'g']}");
  assert_match ("a:{;x,empty}", "a:;x=1;empty", "{'x': '1', 'empty': ''}");
  assert_match ("a:{term:1}/{term}", "a:c/cat", "{'term': 'cat'}");
}

static void
test_query (void)
{
  assert_match ("a:s{?q,n}", "a:s", "{}");
  assert_match ("a:s{?q,n}", "a:s?n=2&q=a%26b", "{'q': 'a&b', 'n': '2'}");
  assert_match ("a:s{?q}{&n}", "a:s?n=2", "{'n': '2'}");
  assert_match ("a:s?fixed=1{&n}", "a:s?fixed=1&n=2", "{'n': '2'}");
  assert_match ("a:s{?tag*}", "a:s?tag=x&tag=y", "{'tag': ['x', 'y']}");
  assert_match ("a:s{?q,rest*}", "a:s?k=v&q=1", "{'q': '1', 'rest': {'k': 'v'}}");
  assert_match ("a:{+path}{?q}{#f}", "a:x/y?q=1#z", "{'path': 'x/y', 'q': '1', 'f': 'z'}");
  assert_match ("a:s{?q}", "a:s?other=1", NULL);
}

static void
test_mismatch (void)
{
  assert_match ("a://{id}/data", "a:///data", NULL);
  assert_match ("a://{id}/data", "a://1/2/data", NULL);
  assert_match ("a://{id}/data", "a://1/data/", NULL);
  assert_match ("a://{id}", "", NULL);
  assert_match ("a://{id}", "a://%00", NULL);
  assert_match ("a://{id}", "a://%FF", NULL);
  assert_match ("a://{id}", "a://%2", NULL);
  assert_match ("a:{id:2}", "a:123", NULL);
}

static void
test_invalid (void)
{
  static const char *const texts[] = { "{",     "}",     "a{}",   "{a{b}}", "{a b}", "{a,}",
                                       "{a:0}", "{a:x}", "{a*b}", "{=a}",   "{+}" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (mcp_uri_template_new (texts[i], &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
    }
}

/* A matcher that backtracks would need about 60,000^7 steps. */
static void
test_linear (void)
{
  g_autofree char *slashes = g_strnfill (60000, '/');
  g_autofree char *huge = g_strnfill (MCP_URI_TEMPLATE_MAX_URI + 1, 'x');

  assert_match ("{+a}/{+b}/{+c}/{+d}/{+e}/{+f}/{+g}!", slashes, NULL);
  assert_match ("{a}", huge, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/uri-template/operators", test_operators);
  g_test_add_func ("/uri-template/query", test_query);
  g_test_add_func ("/uri-template/mismatch", test_mismatch);
  g_test_add_func ("/uri-template/invalid", test_invalid);
  g_test_add_func ("/uri-template/linear", test_linear);

  return g_test_run ();
}
