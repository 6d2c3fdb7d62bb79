/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/admission/mcp-interceptors-private.h"

typedef struct
{
  guint id;
  char *rank;
  McpCallback callback;
} Interceptor;

struct _McpInterceptors
{
  GPtrArray *items;
};

static void
interceptor_clear (gpointer data)
{
  Interceptor *self = data;

  mcp_callback_clear (&self->callback);
  g_free (self->rank);
}

static void
interceptor_unref (gpointer data)
{
  g_rc_box_release_full (data, interceptor_clear);
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 ((*(Interceptor *const *) a)->rank, (*(Interceptor *const *) b)->rank);
}

static McpInterceptors *
copy_except (McpInterceptors *self, guint id)
{
  McpInterceptors *copy = g_rc_box_new (McpInterceptors);

  copy->items = g_ptr_array_new_with_free_func (interceptor_unref);
  for (guint i = 0; self != NULL && i < self->items->len; i++)
    {
      Interceptor *item = g_ptr_array_index (self->items, i);

      if (item->id != id)
        g_ptr_array_add (copy->items, g_rc_box_acquire (item));
    }

  return copy;
}

McpInterceptors *
mcp_interceptors_with (McpInterceptors *self,
                       guint id,
                       const char *rank,
                       const McpCallback *callback)
{
  McpInterceptors *copy = copy_except (self, id);
  Interceptor *item = g_rc_box_new (Interceptor);

  *item = (Interceptor){ id, g_strdup (rank), *callback };
  g_ptr_array_add (copy->items, item);
  g_ptr_array_sort (copy->items, compare_ranks);
  return copy;
}

McpInterceptors *
mcp_interceptors_without (McpInterceptors *self, guint id)
{
  g_autoptr (McpInterceptors) copy = copy_except (self, id);

  return copy->items->len > 0 ? g_steal_pointer (&copy) : NULL;
}

McpInterceptors *
mcp_interceptors_ref (McpInterceptors *self)
{
  return g_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  g_ptr_array_unref (((McpInterceptors *) data)->items);
}

void
mcp_interceptors_unref (McpInterceptors *self)
{
  g_rc_box_release_full (self, clear);
}

guint
mcp_interceptors_get_length (McpInterceptors *self)
{
  return self != NULL ? self->items->len : 0;
}

const McpCallback *
mcp_interceptors_get (McpInterceptors *self, guint position)
{
  if (position >= mcp_interceptors_get_length (self))
    return NULL;
  return &((Interceptor *) g_ptr_array_index (self->items, position))->callback;
}
