/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-bus.h"

G_BEGIN_DECLS

#define UI_APPLICATION_SCHEMA \
  "'application': {'type': 'string', 'description': 'Its id, or the name of its program'}"

/* A running application that the manifest allows. */
typedef struct
{
  char *bus_name; /* on the accessibility bus */
  guint pid;
  GPtrArray *ids;   /* the names that it has on the session bus */
  GPtrArray *names; /* those of its program */
  const char *name; /* the one of all these to call it by */
} UiApplication;

/* Asks none of the applications, so one that is frozen costs nothing. */
GPtrArray *ui_application_list (Desktop *desktop, UiBus *bus, GError **error);
/* Those with @name as an id, a program's name or a bus name. There is one for each process. */
GPtrArray *ui_application_find (Desktop *desktop, UiBus *bus, const char *name, GError **error);

G_END_DECLS
