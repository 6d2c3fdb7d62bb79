/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "desktop-module.h"

G_BEGIN_DECLS

#define ATSPI_ROOT "/org/a11y/atspi/accessible/root"
#define ATSPI_PREFIX "org.a11y.atspi."

/* One request's use of the accessibility bus, on the thread of its handler. Calls run side by side,
 * so a tree costs a few round trips and not thousands. */
typedef struct _UiBus UiBus;

/* Gets the reply to a call that worked, and may make more calls. */
typedef void (*UiReplyFunc) (UiBus *bus, GVariant *reply, gpointer data);

UiBus *ui_bus_new (Desktop *desktop, McpRequest *request, GError **error);
void ui_bus_free (UiBus *self);
McpRequest *ui_bus_get_request (UiBus *self);

void ui_bus_call (UiBus *self,
                  const DesktopPeer *peer,
                  const char *method,
                  GVariant *parameters,
                  const char *reply_type,
                  UiReplyFunc func,
                  gpointer data);
/* The same on the session bus. */
void ui_bus_call_session (UiBus *self,
                          const DesktopPeer *peer,
                          const char *method,
                          GVariant *parameters,
                          const char *reply_type,
                          UiReplyFunc func,
                          gpointer data);
/* Waits for every call. It fails only if one got no answer in time, since a control may well go
 * while it is being asked. */
gboolean ui_bus_wait (UiBus *self, GError **error);
/* One call, whose failure is an error. */
GVariant *ui_bus_call_sync (UiBus *self,
                            const DesktopPeer *peer,
                            const char *method,
                            GVariant *parameters,
                            const char *reply_type,
                            GError **error);

/* From now on, the events of @sender count, or with NULL those of anyone. */
void ui_bus_listen (UiBus *self, const char *sender);
/* TRUE if an event has come since the last time, or comes within @seconds. */
gboolean ui_bus_wait_for_event (UiBus *self, double seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UiBus, ui_bus_free)

G_END_DECLS
