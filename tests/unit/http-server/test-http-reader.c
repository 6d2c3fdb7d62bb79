/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-reader-private.h"

#define MAX_BODY 64
#define POST "POST /mcp HTTP/1.1\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

static const struct
{
  const char *input;
  const char *outcome; /* each request, then the status of an error */
} cases[] = {
  { "GET /mcp?x=1 HTTP/1.1\r\n\r\n", "GET /mcp []" },
  { "\r\nGET http://h/mcp HTTP/1.0\r\n\r\n", "GET /mcp []" },
  { POST "content-length:2\r\n\r\nab" POST "\r\n", "POST /mcp [ab]POST /mcp []" },
  { CHUNKED "1;x=y\r\na\r\n0A\r\n0123\r\n6789\r\n0\r\nT: v\r\n\r\n" POST "\r\n",
    "POST /mcp [a0123\r\n6789]POST /mcp []" },
  { POST "Content-Length: 3\r\n\r\nab", "" },

  { "hello\r\n\r\n", "400" },
  { "GET /mcp HTTP/1.1\n\n", "400" },
  { "PRI * HTTP/2.0\r\n\r\n", "505" },
  { POST "Content-Length : 2\r\n\r\nab", "400" },
  { POST "A: b\r\n Content-Length: 2\r\n\r\nab", "400" },
  { POST "A: b\rContent-Length: 2\r\n\r\nab", "400" },
  { POST "Content-Length: 2\r\nContent-Length: 3\r\n\r\nabc", "400" },
  { POST "Content-Length: +2\r\n\r\nab", "400" },
  { POST "Content-Length: -1\r\n\r\n", "400" },
  { POST "Content-Length:\r\n\r\n", "400" },
  { POST "Content-Length: 18446744073709551618\r\n\r\nab", "400" },
  { POST "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", "400" },
  { "POST /mcp HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "400" },
  { POST "Transfer-Encoding: gzip, chunked\r\n\r\n", "501" },
  { POST "Content-Length: 65\r\n\r\n", "413" },
  { CHUNKED "1\r\na\r\n40\r\n", "413" },
  { CHUNKED "0x1\r\na\r\n", "400" },
  { CHUNKED "10000000000000001\r\na\r\n", "400" },
  { CHUNKED "1\r\nab\r\n", "400" },
  { CHUNKED "1\na\r\n", "400" },
  { CHUNKED "0\r\nGET / HTTP/1.1\r\n\r\n", "400" },
};

static char *
read_in_pieces (const char *text, gsize length, int max_piece)
{
  GString *outcome = g_string_new (NULL);
  McpHttpReader reader = { NULL };
  McpBuffer input = { NULL };
  McpHttpRead result;

  while ((result = mcp_http_reader_read (&reader, &input, MAX_BODY)) != MCP_HTTP_READ_ERROR)
    {
      gsize piece = g_test_rand_int_range (1, max_piece + 1);

      g_assert_cmpuint (reader.body.length, <=, MAX_BODY);
      if (result == MCP_HTTP_READ_DONE)
        {
          g_string_append_printf (outcome, "%s %s [%.*s]", reader.method, reader.path,
                                  (int) reader.body.length,
                                  reader.body.length > 0 ? mcp_buffer_peek (&reader.body) : "");
          mcp_http_reader_clear (&reader);
        }
      else if (result == MCP_HTTP_READ_MORE)
        {
          if (length == 0)
            break;
          piece = MIN (piece, length);
          mcp_buffer_append (&input, text, piece);
          text += piece;
          length -= piece;
        }
    }

  if (result == MCP_HTTP_READ_ERROR)
    g_string_append_printf (outcome, "%u", reader.status);
  mcp_http_reader_clear (&reader);
  mcp_buffer_clear (&input);
  return g_string_free (outcome, FALSE);
}

static void
assert_outcome (const char *text, gsize length, const char *expected)
{
  for (int max_piece = 1; max_piece < 100000; max_piece *= 6)
    {
      g_autofree char *outcome = read_in_pieces (text, length, max_piece);

      g_assert_cmpstr (outcome, ==, expected);
    }
}

static void
test_cases (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_outcome (cases[i].input, strlen (cases[i].input), cases[i].outcome);
}

static void
test_endless (void)
{
  static const char *const endless[][3] = {
    { "GET /", "a", "431" },
    { POST, "A: b\r\n", "431" },
    { "", "\r\n", "431" },
    { CHUNKED "1;", "a", "400" },
    { CHUNKED "0\r\n", "A: b\r\n", "400" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (endless); i++)
    {
      g_autoptr (GString) text = g_string_new (endless[i][0]);

      while (text->len < 40000)
        g_string_append (text, endless[i][1]);
      assert_outcome (text->str, text->len, endless[i][2]);
    }
}

static void
test_damage (void)
{
  static const char favourites[] = "\r\n\0 :;,%0f\xff";

  for (guint round = 0; round < 5000; round++)
    {
      g_autoptr (GString) text = g_string_new (cases[round % G_N_ELEMENTS (cases)].input);
      g_autofree char *outcome = NULL;

      for (int n = g_test_rand_int_range (1, 4); n > 0; n--)
        {
          gsize at = g_test_rand_int_range (0, text->len);

          if (g_test_rand_bit ())
            g_string_erase (text, at, 1);
          if (g_test_rand_bit ())
            g_string_insert_c (text, at,
                               favourites[g_test_rand_int_range (0, sizeof favourites - 1)]);
        }

      outcome = read_in_pieces (text->str, text->len, 100000);
      assert_outcome (text->str, text->len, outcome);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/http-reader/cases", test_cases);
  g_test_add_func ("/http-reader/endless-input-is-refused", test_endless);
  g_test_add_func ("/http-reader/damaged-input-reads-the-same-in-any-pieces", test_damage);

  return g_test_run ();
}
