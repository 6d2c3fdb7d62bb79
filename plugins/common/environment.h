/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The variables of the server that any program needs. Each of the others may be a secret. */
GStrv environment_new_small (void);

G_END_DECLS
