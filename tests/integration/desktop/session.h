/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A desktop session of the test's own: a temporary home, a dbus-daemon and, on request, Xvfb. The
 * test's environment points there and nowhere else, and so does that of all its children. */

#pragma once

#include "mcp-test.h"

/* In place of g_test_run(). */
int session_run_tests (void);

const char *session_get_home (void);
GDBusConnection *session_get_bus (void);

/* Whether @name, a program or a file, is installed. If not, calls mcp_test_skip_missing(). */
gboolean session_has (const char *name);
/* Starts Xvfb once, and sets DISPLAY. */
gboolean session_ensure_display (void);
/* Makes @name activatable. */
void session_add_service_file (const char *name, const char *command);

/* A bus that never answers, until it is freed. @out_variable makes a child take it for the
 * session's. */
GSocket *session_add_mute_bus (char **out_variable);

gboolean session_has_name (const char *name);
GPid session_get_owner_pid (const char *name);
/* @parameters is GVariant text, or NULL. */
GVariant *session_call (const char *name,
                        const char *path,
                        const char *interface,
                        const char *method,
                        const char *parameters);

/* A child that is killed when this is freed. */
typedef struct
{
  GSubprocess *process;
  GPid pid;
  char *name;
} Service;

/* Waits until it owns @name, unless that is NULL. */
Service *service_start (const char *name, const char *const *argv, const char *const *env);
void service_stop (Service *self);

/* A second way to the bus, which a test can cut. A child takes it with that variable. */
Service *service_start_bus_proxy (void);
char *session_dup_bus_proxy_variable (void);

/* mpv, paused at the start of a minute of silence called “Quiet”. NULL if it is not installed. */
#define MPV "org.mpris.MediaPlayer2.mpv"
Service *service_start_mpv (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Service, service_stop)

/* mcp-glib-server with the one plugin whose manifest is @manifest, after the handshake. */
McpTestPeer *session_serve (const char *revision, const char *const *env, const char *manifest);
/* Subscribes to a resource in the way of the era. */
void session_subscribe (McpTestPeer *peer, const char *revision, const char *uri);
