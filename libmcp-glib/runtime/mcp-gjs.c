/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps GJS before 1.82 from dropping our callbacks.
 *
 * Those versions refuse every call from C into JavaScript between the slices of an incremental
 * garbage collection, which in an idle program can last for seconds. A handler then fails, and a
 * promise is never settled. JavaScript cannot mend that, because GJS may start a slice right after
 * any callback has returned. So when GJS loads this library, its collections are made to run to
 * their end, as those that it starts itself always do. Any other program is left alone. */

#include "config.h"

#include <dlfcn.h>
#include <glib.h>
#include <string.h>

/* The SpiderMonkey of GJS 1.82. */
#define FIRST_SOUND_ENGINE 128

__attribute__ ((constructor)) static void
disable_incremental_collection (void)
{
  const char *(*get_engine_version) (void) = dlsym (RTLD_DEFAULT, "gjs_get_js_version");
  gpointer (*get_current) (void);
  gpointer (*get_native_context) (gpointer context);
  void (*disable) (gpointer native_context);
  const char *version;

  if (G_LIKELY (get_engine_version == NULL))
    return;

  get_current = dlsym (RTLD_DEFAULT, "gjs_context_get_current");
  get_native_context = dlsym (RTLD_DEFAULT, "gjs_context_get_native_context");
  /* JS::DisableIncrementalGC (JSContext *) */
  disable = dlsym (RTLD_DEFAULT, "_ZN2JS20DisableIncrementalGCEP9JSContext");
  if (get_current == NULL || get_native_context == NULL || disable == NULL ||
      get_current () == NULL)
    return;

  /* Such as "JavaScript-C102.15.1". */
  version = get_engine_version ();
  if (g_ascii_strtoull (version + strcspn (version, G_CSET_DIGITS), NULL, 10) < FIRST_SOUND_ENGINE)
    disable (get_native_context (get_current ()));
}
