/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

#include "runtime/mcp-log-private.h"
#include "server-network-options.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean is_directory;
  char *value;
} PluginFlag;

/* The command line, except for the limits, which go straight into the server's properties. */
typedef struct
{
  McpServer *server;
  GArray *plugins; /* PluginFlag, in the order given */
  GStrv allowed_commands;
  gboolean allow_shell;
  gboolean no_watch;
  char *isolated;
  GPtrArray *inherited;     /* the flags that the server of an isolated plugin gets too */
  GPtrArray *private_paths; /* the files and folders that flags name, except for the network's */
  char *state_directory;
  NetworkOptions *network;
  McpLogFormat log_format;
  gboolean log_arguments;
  gboolean no_call_log;
  gboolean tool_search;
  gboolean check;
  gboolean version;
} Options;

Options *options_new (McpServer *server);
void options_free (Options *self);
gboolean options_parse (Options *self, int argc, char **argv, GError **error);
/* The value of a flag that takes a path. */
char *options_expand_path (const char *flag, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Options, options_free)

G_END_DECLS
