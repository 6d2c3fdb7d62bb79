/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-options.h"

G_BEGIN_DECLS

/* The flags for what outlasts a process, and what replicas share. Parsing with the group sets the
 * server up. */
GOptionGroup *state_create_group (Options *options);

G_END_DECLS
