/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What the user configured and a model must not see, even if a server echoes it. */
typedef struct _HttpSecrets HttpSecrets;

HttpSecrets *http_secrets_new (void);
HttpSecrets *http_secrets_copy (const HttpSecrets *self);
void http_secrets_free (HttpSecrets *self);

/* Notes the value of the header or query parameter @name. */
void http_secrets_add (HttpSecrets *self, const char *name, const char *value);

/* The same, unless it is plainly no secret, as in units=metric. Hiding that would change replies.
 */
void http_secrets_add_setting (HttpSecrets *self, const char *name, const char *value);

/* Returns whether there was any. */
gboolean http_secrets_redact (const HttpSecrets *self, GString *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpSecrets, http_secrets_free)

G_END_DECLS
