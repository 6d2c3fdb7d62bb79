/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>
#include <libsecret/secret.h>

#include "runtime/mcp-keyring-private.h"

static const SecretSchema schema = {
  .name = "org.mcpglib.Secret",
  .attributes = { { "name", SECRET_SCHEMA_ATTRIBUTE_STRING } },
};

/* With no @cause, the keyring works but lacks @name. Returns FALSE. */
static gboolean
fail (const char *name, const GError *cause, GError **error)
{
  if (cause != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot use the keyring: %s"),
                 cause->message);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The keyring has no secret “%s”, or is locked; “mcp-glib secret set” adds one"),
                 name);
  return FALSE;
}

static char *
look_up_secret (const char *name, GError **error)
{
  g_autoptr (GError) cause = NULL;
  char *secret = secret_password_lookup_sync (&schema, NULL, &cause, "name", name, NULL);

  if (secret == NULL)
    fail (name, cause, error);
  return secret;
}

static gboolean
store_secret (const char *name, const char *secret, GError **error)
{
  g_autofree char *label = g_strconcat ("mcp-glib: ", name, NULL);
  g_autoptr (GError) cause = NULL;

  return secret_password_store_sync (&schema, NULL, label, secret, NULL, &cause, "name", name,
                                     NULL) ||
         fail (name, cause, error);
}

static gboolean
remove_secret (const char *name, GError **error)
{
  g_autoptr (GError) cause = NULL;

  return secret_password_clear_sync (&schema, NULL, &cause, "name", name, NULL) ||
         fail (name, cause, error);
}

static GStrv
list_secrets (GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GError) cause = NULL;
  g_autolist (GObject) items = secret_password_search_sync (
      &schema, SECRET_SEARCH_ALL | SECRET_SEARCH_UNLOCK, NULL, &cause, NULL);

  if (cause != NULL)
    {
      fail (NULL, cause, error);
      return NULL;
    }

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autoptr (GHashTable) attributes = secret_retrievable_get_attributes (item->data);

      g_strv_builder_add (names, g_hash_table_lookup (attributes, "name") ?: "");
    }

  return g_strv_builder_end (names);
}

G_MODULE_EXPORT
const McpKeyring mcp_keyring_functions = { look_up_secret, store_secret, remove_secret,
                                           list_secrets };
