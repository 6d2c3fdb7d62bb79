/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* 32 hexadecimal digits that cannot be guessed, unlike those of g_uuid_string_random(). */
char *random_id_new (void);

G_END_DECLS
