/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Sends signal @number, or none for 0, once to each descendant of this process, or only to those in
 * @session if that is not 0. Returns whether there was a living one. */
bool guard_signal_descendants (pid_t session, int number);
