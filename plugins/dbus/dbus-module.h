/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bus-errors.h"

G_BEGIN_DECLS

/* One interface of one object. Belongs to its plugin. */
typedef struct
{
  McpPlugin *plugin;
  const char *name;
  const char *interface;
  char *path;
  gboolean activate;

  char *address;
  GDBusConnection *bus; /* a closed one stays until the next has opened */
  char *owner;          /* of the name, when it last had one */
  GPtrArray *features;  /* that are offered now */

  gboolean loading;
  guint watch;
  guint subscription;
  GCancellable *attempt; /* to connect, or to introspect the present owner */
  GSource *timer;        /* its deadline, or the pause before the next */
  guint n_attempts;
} Service;

void service_report (Service *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* In dbus-call.c */

typedef JsonNode *(*ReplyFunc) (GVariant *reply, gpointer info);

/* Answers @request with what @convert makes of the reply. @info is passed to @free_info. */
void service_call (Service *self,
                   McpRequest *request,
                   const char *interface,
                   const char *method,
                   GVariant *parameters,
                   const GVariantType *reply_type,
                   ReplyFunc convert,
                   gpointer info,
                   GDestroyNotify free_info);

/* The same for a portal's method that returns a Request. The answer is the results of that. */
void service_call_portal (Service *self,
                          McpRequest *request,
                          const char *method,
                          GVariant *parameters);

/* In dbus-methods.c */
void service_offer_methods (Service *self, GDBusInterfaceInfo *interface);

/* In dbus-properties.c */
void service_offer_properties (Service *self, GDBusInterfaceInfo *interface);
void service_watch_properties (Service *self, const char *owner);
void service_notify_properties (Service *self);

/* In dbus-signals.c */

void service_offer_signals (Service *self, GDBusInterfaceInfo *interface);

/* In dbus-types.c. Whether a tool can carry the one type in @signature, and D-Bus @value. */
gboolean is_usable_signature (const char *signature);
gboolean is_sendable (GVariant *value);

G_END_DECLS
