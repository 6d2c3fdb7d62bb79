/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-aliases.h"

G_BEGIN_DECLS

/* A remote server's tools, resources, templates and prompts: reads its lists, and offers what is in
 * them as the plugin's features. */
typedef struct _ProxyCatalogue ProxyCatalogue;

typedef struct
{
  /* Serves every feature. Each holds a reference to the user data. */
  McpHandler serve;
  GBoxedCopyFunc ref;
  GDestroyNotify unref;
  /* No list is being read any more. @error is why the tools could not be, or NULL. */
  void (*fetched) (const GError *error, gpointer user_data);
} ProxyCatalogueFuncs;

/* @peer is whom the features are for, or NULL for everyone. */
ProxyCatalogue *proxy_catalogue_new (McpPlugin *plugin,
                                     McpPeer *peer,
                                     ProxyAliases *aliases,
                                     const ProxyCatalogueFuncs *funcs,
                                     gpointer user_data);
/* Withdraws the features. */
void proxy_catalogue_free (ProxyCatalogue *self);

/* Reads all lists from @client, which is open, or stops reading if it is NULL. */
void proxy_catalogue_set_client (ProxyCatalogue *self, McpClient *client);
void proxy_catalogue_refresh (ProxyCatalogue *self, McpListKind kind);
gboolean proxy_catalogue_is_fetching (ProxyCatalogue *self);

/* Takes the lists of a record of ProxyMemory, or adds them to one. */
void proxy_catalogue_restore (ProxyCatalogue *self, JsonObject *record);
void proxy_catalogue_save (ProxyCatalogue *self, JsonObject *record);

/* Offers the features from now on. Only a plugin that has finished loading can tell which URIs
 * others have. */
void proxy_catalogue_publish (ProxyCatalogue *self);

G_END_DECLS
