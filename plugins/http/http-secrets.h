/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What the user configured and a model must not see, even if a server echoes it. */
typedef struct _HttpSecrets HttpSecrets;

HttpSecrets *http_secrets_new (void);
HttpSecrets *http_secrets_ref (HttpSecrets *self);
void http_secrets_unref (HttpSecrets *self);

/* Notes the value of the header or query parameter @name, unless it cannot be a secret. */
void http_secrets_add (HttpSecrets *self, const char *name, const char *value);

/* Returns whether there was any. */
gboolean http_secrets_redact (HttpSecrets *self, GString *text);

G_END_DECLS
