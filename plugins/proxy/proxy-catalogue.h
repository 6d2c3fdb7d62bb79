/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-aliases.h"

G_BEGIN_DECLS

/* Offers a remote server's tools, resources, templates and prompts as the plugin's features. */
typedef struct _ProxyCatalogue ProxyCatalogue;

typedef struct
{
  /* Serves every feature. Each holds a reference to the user data. */
  McpHandler serve;
  GBoxedCopyFunc ref;
  GDestroyNotify unref;
  /* It is no longer busy. */
  void (*settled) (gpointer user_data);
} ProxyCatalogueFuncs;

/* @peer is whom the features are for, or NULL for everyone. */
ProxyCatalogue *proxy_catalogue_new (McpPlugin *plugin,
                                     McpHostServer *server,
                                     McpPeer *peer,
                                     ProxyAliases *aliases,
                                     const ProxyCatalogueFuncs *funcs,
                                     gpointer user_data);
/* Withdraws the features. */
void proxy_catalogue_free (ProxyCatalogue *self);

/* The server has a new list of @kind. */
void proxy_catalogue_update (ProxyCatalogue *self, McpListKind kind);
/* Whether it is working through a long list. */
gboolean proxy_catalogue_is_busy (ProxyCatalogue *self);

/* Offers the features from now on. Only a plugin that has finished loading can tell which URIs
 * others have. */
void proxy_catalogue_publish (ProxyCatalogue *self);

G_END_DECLS
