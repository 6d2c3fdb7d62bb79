/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What a child gets of the server's environment. Any variable that is not listed may be a secret.
 */

/* For a command: the user, the locale and PATH. */
GStrv environment_new_small (void);
/* For another server or an application: also the search paths, the desktop session, and the
 * settings for proxies and certificates. */
GStrv environment_new_for_session (void);

G_END_DECLS
