/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GVariant can hold more than D-Bus allows, and a bus drops a connection that sends such a value.
 */

#include "config.h"

#include "dbus-module.h"

#define MAX_SIGNATURE_LENGTH 255
/* The limit for arrays, and that for structures. Here it is for all containers together. */
#define MAX_DEPTH 32

static gboolean
is_usable_type (const GVariantType *type, guint depth)
{
  if (depth > MAX_DEPTH || g_variant_type_is_maybe (type) || g_variant_type_is_dict_entry (type) ||
      g_variant_type_equal (type, G_VARIANT_TYPE_UNIT) ||
      g_variant_type_equal (type, G_VARIANT_TYPE_HANDLE))
    return FALSE;

  if (g_variant_type_is_subtype_of (type, G_VARIANT_TYPE_DICTIONARY))
    return is_usable_type (g_variant_type_key (g_variant_type_element (type)), depth + 1) &&
           is_usable_type (g_variant_type_value (g_variant_type_element (type)), depth + 1);
  if (g_variant_type_is_array (type))
    return is_usable_type (g_variant_type_element (type), depth + 1);

  if (g_variant_type_is_tuple (type))
    for (const GVariantType *item = g_variant_type_first (type); item != NULL;
         item = g_variant_type_next (item))
      if (!is_usable_type (item, depth + 1))
        return FALSE;

  return TRUE;
}

gboolean
is_usable_signature (const char *signature)
{
  return strlen (signature) <= MAX_SIGNATURE_LENGTH && g_variant_type_string_is_valid (signature) &&
         g_variant_type_is_definite (G_VARIANT_TYPE (signature)) &&
         is_usable_type (G_VARIANT_TYPE (signature), 0);
}

/* A value of type g, which lists any number of types. */
static gboolean
is_sendable_signature (const char *signature)
{
  g_autofree char *tuple = g_strdup_printf ("(%s)", signature);

  return *signature == '\0' || is_usable_signature (g_strdelimit (tuple, "h", 'i'));
}

static gboolean
has_sendable_contents (GVariant *value, guint depth)
{
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_SIGNATURE))
    return is_sendable_signature (g_variant_get_string (value, NULL));
  if (strpbrk (g_variant_get_type_string (value), "vg") == NULL)
    return TRUE;

  for (gsize i = 0; i < g_variant_n_children (value); i++)
    {
      g_autoptr (GVariant) child = g_variant_get_child_value (value, i);

      if (depth >= MAX_DEPTH || !has_sendable_contents (child, depth + 1))
        return FALSE;
      if (g_variant_is_of_type (value, G_VARIANT_TYPE_VARIANT) &&
          !is_usable_type (g_variant_get_type (child), depth))
        return FALSE;
    }

  return TRUE;
}

gboolean
is_sendable (GVariant *value)
{
  return has_sendable_contents (value, 0);
}
