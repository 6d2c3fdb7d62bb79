/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-postgres.h"

#include "mcp-test-private.h"

#include <signal.h>

struct _McpTestPostgres
{
  McpTestDir *dir;
  GSubprocess *process;
};

static gboolean
is_ready (McpTestPostgres *self)
{
  g_autofree char *status = mcp_test_dir_read (self->dir, "postmaster.pid");

  if (g_subprocess_get_identifier (self->process) == NULL)
    mcp_test_fail (G_STRLOC, "PostgreSQL does not start");
  return status != NULL && strstr (status, "\nready") != NULL;
}

void
mcp_test_postgres_resume (McpTestPostgres *self)
{
  g_autoptr (GSubprocessLauncher) launcher = mcp_test_launcher_new (G_SUBPROCESS_FLAGS_NONE, NULL);
  g_autoptr (GError) error = NULL;

  self->process = g_subprocess_launcher_spawn (
      launcher, &error, SOURCE_DIR "/tests/tools/postgres-server", self->dir, "-F", NULL);
  g_assert_no_error (error);
  MCP_TEST_WAIT_UNTIL (is_ready (self));
}

McpTestPostgres *
mcp_test_postgres_start (void)
{
  McpTestPostgres *self;

  if (mcp_test_find_tool ("postgres") == NULL)
    return NULL;

  self = g_new0 (McpTestPostgres, 1);
  self->dir = mcp_test_dir_new ();
  mcp_test_postgres_resume (self);
  return self;
}

const char *
mcp_test_postgres_get_url (McpTestPostgres *self, const char *user, const char *database)
{
  g_autofree char *host = g_uri_escape_string (self->dir, NULL, FALSE);
  g_autofree char *url = g_strdup_printf ("postgresql://%s@%s/%s", user, host, database);

  return g_intern_string (url);
}

void
mcp_test_postgres_stop (McpTestPostgres *self)
{
  g_subprocess_send_signal (self->process, SIGINT);
  g_subprocess_wait (self->process, NULL, NULL);
  g_clear_object (&self->process);
}

void
mcp_test_postgres_free (McpTestPostgres *self)
{
  if (self->process != NULL)
    mcp_test_postgres_stop (self);
  mcp_test_dir_free (self->dir);
  g_free (self);
}
