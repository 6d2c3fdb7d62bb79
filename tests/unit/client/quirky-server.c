/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* A stdio server with the faults of real ones. Its argument says how it takes the era probe, and
 * its tools are named for what they do. */

#include <mcp-glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *quirk;
static gboolean wedged;

static gboolean
is (const char *name)
{
  return g_str_equal (quirk, name);
}

static void
respond (gint64 id, const char *member, const char *value)
{
  g_autofree char *json = g_strdelimit (g_strdup (value), "'", '"');

  printf ("{\"jsonrpc\":\"2.0\",\"id\":%" G_GINT64_FORMAT ",\"%s\":%s}\n", id, member, json);
  fflush (stdout);
}

static void
discover (gint64 id)
{
  static guint seen;

  /* Too slow for the first probe. */
  if (is ("slow-stateless") && seen++ == 0)
    return;

  if (is ("stateless") || is ("slow-stateless"))
    respond (id, "result", "{'supportedVersions':['2026-07-28'],'capabilities':{}}");
  else if (is ("future"))
    respond (id, "error", "{'code':-32022,'message':'No','data':{'supported':['2099-01-01']}}");
  else if (is ("names-old"))
    respond (id, "error", "{'code':-32022,'message':'No','data':{'supported':['2024-11-05']}}");
  else if (is ("empty"))
    respond (id, "result", "{}");
  else if (is ("null-id"))
    puts ("{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32600,\"message\":\"What?\"}}");
  else if (is ("exits"))
    exit (1);
  else if (is ("wedges"))
    wedged = TRUE;
  else if (!is ("silent"))
    respond (id, "error", "{'code':-32602,'message':'Invalid request parameters'}");
}

static void
initialize (gint64 id)
{
  if (is ("slow-stateless"))
    respond (id, "error", "{'code':-32601,'message':'Method not found'}");
  else if (is ("unknown-revision"))
    respond (id, "result", "{'protocolVersion':'1999-01-01','capabilities':{}}");
  else
    respond (id, "result", "{'protocolVersion':'2024-11-05','capabilities':{}}");
}

static void
call (gint64 id, const char *tool)
{
  g_autofree char *result = g_strdup_printf ("{'content':[{'type':'text','text':'%s'}]}", tool);

  if (g_str_equal (tool, "hang"))
    return;

  if (g_str_equal (tool, "flood"))
    for (guint i = 0; i < 20000; i++)
      fprintf (stderr, "%060u\xff\n", i);
  if (g_str_equal (tool, "noise"))
    printf ("Listening…\n{\"level\":\"info\",\"id\":%" G_GINT64_FORMAT "}\n[1]\nready> ", id);
  if (g_str_equal (tool, "ignore-term"))
    signal (SIGTERM, SIG_IGN);
  if (g_str_equal (tool, "fork") && fork () == 0)
    for (;;)
      pause ();

  respond (id, "result", result);

  if (g_str_equal (tool, "exit") || g_str_equal (tool, "kill"))
    fputs ("first\nlast words", stderr);
  if (g_str_equal (tool, "exit"))
    exit (3);
  if (g_str_equal (tool, "kill"))
    raise (SIGKILL);
  if (g_str_equal (tool, "close-stdout"))
    close (STDOUT_FILENO);
  if (g_str_equal (tool, "ignore-term") || g_str_equal (tool, "ignore-input"))
    for (;;)
      pause ();
}

int
main (int argc, char **argv)
{
  g_autofree char *line = NULL;
  size_t size = 0;

  quirk = argc > 1 ? argv[1] : "";

  while (getline (&line, &size, stdin) > 0)
    {
      g_autoptr (JsonNode) node = mcp_json_parse (line, -1, NULL);
      JsonObject *message = json_node_get_object (node);
      const char *method = json_object_get_string_member (message, "method");
      gint64 id = json_object_get_int_member_with_default (message, "id", 0);

      if (id == 0 || wedged)
        continue;

      if (g_str_equal (method, "server/discover"))
        discover (id);
      else if (g_str_equal (method, "initialize"))
        initialize (id);
      else
        call (id, json_object_get_string_member (json_object_get_object_member (message, "params"),
                                                 "name"));
      fflush (stdout);
    }

  return 0;
}
