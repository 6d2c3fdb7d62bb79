/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-private.h"

#define ATTEMPTS 5

struct _McpTestNginx
{
  McpTestDir *dir;
  GSubprocess *process;
  guint16 port;
};

guint16
mcp_test_find_free_port (void)
{
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &error);

  if (socket != NULL && g_socket_bind (socket, any, FALSE, &error))
    bound = g_socket_get_local_address (socket, &error);
  g_assert_no_error (error);

  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

static gboolean
accepts (guint16 port)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);

  return g_socket_connect (socket, address, NULL, NULL);
}

void
mcp_test_wait_for_port (guint16 port)
{
  MCP_TEST_WAIT_UNTIL (accepts (port));
}

/* FALSE if it exits, as when another process took the port first. */
static gboolean
try_start (McpTestNginx *self, const char *program, const char *http, const char *server)
{
  g_autoptr (GSubprocessLauncher) launcher = mcp_test_launcher_new (G_SUBPROCESS_FLAGS_NONE, NULL);
  const char *pid_file = mcp_test_dir_path (self->dir, "nginx.pid");
  g_autoptr (GError) error = NULL;
  g_autofree char *config = NULL;

  self->port = mcp_test_find_free_port ();
  config = g_strdup_printf ("daemon off; master_process off; pid nginx.pid; error_log stderr;\n"
                            "events { worker_connections 512; }\n"
                            "http {\n"
                            "  access_log off; client_body_temp_path body;\n"
                            "  proxy_temp_path proxy; fastcgi_temp_path fastcgi;\n"
                            "  uwsgi_temp_path uwsgi; scgi_temp_path scgi;\n"
                            "  %s\n"
                            "  server { listen 127.0.0.1:%u; %s }\n"
                            "}\n",
                            http, self->port, server);

  g_clear_object (&self->process);
  self->process =
      g_subprocess_launcher_spawn (launcher, &error, program, "-e", "stderr", "-p", self->dir, "-c",
                                   mcp_test_dir_write (self->dir, "nginx.conf", config), NULL);
  g_assert_no_error (error);

  /* It writes the file once it listens. */
  MCP_TEST_WAIT_UNTIL (g_file_test (pid_file, G_FILE_TEST_EXISTS) ||
                       g_subprocess_get_identifier (self->process) == NULL);

  return g_subprocess_get_identifier (self->process) != NULL;
}

McpTestNginx *
mcp_test_nginx_start (const char *http_config, const char *server_config)
{
  const char *program = mcp_test_find_tool ("nginx");
  McpTestNginx *self;

  if (program == NULL)
    return NULL;

  self = g_new0 (McpTestNginx, 1);
  self->dir = mcp_test_dir_new ();

  for (int i = 1; !try_start (self, program, http_config ? http_config : "", server_config); i++)
    if (i == ATTEMPTS)
      mcp_test_fail (G_STRLOC, "nginx does not start");

  return self;
}

guint16
mcp_test_nginx_get_port (McpTestNginx *self)
{
  return self->port;
}

void
mcp_test_nginx_stop (McpTestNginx *self)
{
  g_subprocess_force_exit (self->process);
  g_subprocess_wait (self->process, NULL, NULL);
  g_object_unref (self->process);
  mcp_test_dir_free (self->dir);
  g_free (self);
}
