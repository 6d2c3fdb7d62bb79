/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bus-errors.h"

G_BEGIN_DECLS

/* Belongs to its plugin. GSettings and GAppInfo block, so every handler runs on a worker. */
typedef struct
{
  McpPlugin *plugin;
  GStrv writable_schemas;
  GStrv secret_schemas;
  GStrv uri_schemes;
  GStrv ui_applications;
  struct _UiRefs *ui_refs;
  double reply_timeout;
  GHashTable *watches; /* by URI; main context only */
} Desktop;

typedef struct
{
  const char *name;
  const char *description;
  const char *schema; /* JSON with single quotes */
  McpToolHints hints;
  McpHandler handler; /* its data is the Desktop */
} DesktopTool;

/* In desktop-tool.c */

gboolean desktop_add_tool (Desktop *self, const DesktopTool *definition, GError **error);
/* Answers with an object that has the one member @key. Takes over @items. */
void desktop_return_list (McpRequest *request, const char *key, JsonArray *items);
/* Leaves out a NULL or empty @text. */
void desktop_set_text (JsonObject *object, const char *key, const char *text);

/* The abilities, each in its own file. */
gboolean desktop_add_applications (Desktop *self, GError **error);
gboolean desktop_add_media (Desktop *self, GError **error);
gboolean desktop_add_notifications (Desktop *self, GError **error);
gboolean desktop_add_screenshot (Desktop *self, GError **error);
gboolean desktop_add_search (Desktop *self, GError **error);
gboolean desktop_add_settings (Desktop *self, GError **error);
/* In ui/. The first includes the second. */
gboolean desktop_add_ui (Desktop *self, GError **error);
gboolean desktop_add_actions (Desktop *self, GError **error);

/* In desktop-bus.c */

typedef struct
{
  const char *name;
  const char *path;
  const char *interface;
  GDBusCallFlags flags;
} DesktopPeer;

/* Whether GIO would find the session bus. It does not wait. */
gboolean desktop_check_bus (GError **error);
/* Connects to it, and again if it was lost. To be called before anything that makes GIO or dconf do
 * so. */
GDBusConnection *desktop_get_bus (McpRequest *request, GError **error);
void desktop_get_bus_in_background (void);
gboolean desktop_has_lost_bus (void);

/* Waits until the deadline of @request at most. @reply_type may be NULL. */
GVariant *desktop_call (McpRequest *request,
                        const DesktopPeer *peer,
                        const char *method,
                        GVariant *parameters,
                        const char *reply_type,
                        GError **error);

/* Calls that run side by side under one deadline, on the thread of a handler. */
typedef struct _DesktopRound DesktopRound;

/* Gets the reply to a call that worked, and may make more calls. */
typedef void (*DesktopReplyFunc) (DesktopRound *round,
                                  const DesktopPeer *peer,
                                  GVariant *reply,
                                  JsonObject *entry);

DesktopRound *desktop_round_new (Desktop *desktop, McpRequest *request, GError **error);
/* A failure becomes the member "error" of @entry. The strings of @peer must outlive the round. */
void desktop_round_call (DesktopRound *self,
                         const DesktopPeer *peer,
                         const char *method,
                         GVariant *parameters,
                         const char *reply_type,
                         DesktopReplyFunc func,
                         JsonObject *entry);
McpRequest *desktop_round_get_request (DesktopRound *self);
/* Waits for every call, and frees @self. */
void desktop_round_finish (DesktopRound *self);

/* In desktop-keys.c */

/* @id is SCHEMA, or SCHEMA:/PATH/ for a relocatable one. @key may be NULL. Whatever would make
 * GSettings abort is an error here. Without a @request it does not wait for the bus. */
GSettings *desktop_open_settings (McpRequest *request,
                                  const char *id,
                                  const char *key,
                                  GError **error);
GSettingsSchema *desktop_dup_schema (GSettings *settings);
#define DESKTOP_WITHHELD \
  "It may be a secret, and the setting secret_schemas does not list this schema"
/* Whether the value of @key may be a secret that the manifest has not opened. */
gboolean desktop_withholds (Desktop *self, const char *id, GSettings *settings, const char *key);
/* Whether a write could reach the user's settings. */
gboolean desktop_check_backend (McpRequest *request, GError **error);

/* In desktop-watch.c */
gboolean desktop_add_settings_resource (Desktop *self, GError **error);

G_END_DECLS
