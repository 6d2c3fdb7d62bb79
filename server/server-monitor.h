/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-options.h"

G_BEGIN_DECLS

/* Sends calls, timeout alarms and a held main loop to the log. */
void monitor_start (Options *options);

G_END_DECLS
