/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdint.h>

/* What the library and mcp-glib-guard say to each other, over the stream socket that is the guard's
 * standard input. A guard has one child at a time. If the socket closes, it ends that child and all
 * its descendants, and exits. */

/* The guard's one argument, since a program can outlive the installation that it started with. */
#define GUARD_PROTOCOL_VERSION "1"

#define GUARD_N_STREAMS 3

typedef enum
{
  /* Carries the child's standard streams. Its strings follow, each with its NUL: the working
   * directory or an empty string, the arguments, the environment. */
  GUARD_ORDER_START,
  GUARD_ORDER_TERMINATE,
} GuardOrderKind;

typedef struct
{
  uint32_t kind;
  uint32_t spare_survivors;
  uint32_t n_arguments;
  uint32_t n_variables;
  uint64_t size;        /* of the strings */
  int64_t kill_timeout; /* microseconds from SIGTERM to SIGKILL */
} GuardOrder;

typedef enum
{
  GUARD_REPORT_STARTED, /* the value is the process id */
  GUARD_REPORT_EXITED,  /* the value is the wait status */

  /* These come in place of the two above, and their value is errno. */
  GUARD_REPORT_NO_PROCESS,
  GUARD_REPORT_NO_DIRECTORY,
  GUARD_REPORT_NO_PROGRAM,

  /* One of these comes last. */
  GUARD_REPORT_IDLE,     /* it has no descendant, and waits for the next order */
  GUARD_REPORT_LEAVING,  /* only daemons are left, and it exits so that they are on their own */
  GUARD_REPORT_GIVEN_UP, /* something outlived SIGKILL */
} GuardReportKind;

typedef struct
{
  int32_t kind;
  int32_t value;
} GuardReport;
