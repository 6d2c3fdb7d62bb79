/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "guard-descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PROC_PATH 64
#define MAX_STAT_START 128

typedef struct
{
  pid_t *ids;
  size_t length;
  size_t capacity;
} IdList;

typedef struct
{
  char state;
  pid_t parent;
  pid_t group;
  pid_t session;
} Status;

/* Without memory an id is missed this time round. */
static void
append (IdList *list, pid_t id)
{
  if (list->length == list->capacity)
    {
      size_t capacity = 2 * list->capacity + 16;
      pid_t *ids = reallocarray (list->ids, capacity, sizeof *ids);

      if (ids == NULL)
        return;
      list->ids = ids;
      list->capacity = capacity;
    }

  list->ids[list->length++] = id;
}

static bool
read_status (pid_t pid, Status *status)
{
  char path[MAX_PROC_PATH];
  char text[MAX_STAT_START] = "";
  char *field;
  FILE *file;

  snprintf (path, sizeof path, "/proc/%d/stat", pid);
  if ((file = fopen (path, "re")) == NULL)
    return false;
  text[fread (text, 1, sizeof text - 1, file)] = '\0';
  fclose (file);

  /* The name comes before these, and may hold anything. */
  if ((field = strrchr (text, ')')) == NULL)
    return false;

  status->state = field[2];
  status->parent = (pid_t) strtol (field + 3, &field, 10);
  status->group = (pid_t) strtol (field, &field, 10);
  status->session = (pid_t) strtol (field, &field, 10);
  return true;
}

/* The next entry of a folder in /proc that is a number, or 0. */
static pid_t
read_id (DIR *folder)
{
  const struct dirent *entry;
  pid_t id = 0;

  while (id <= 0 && (entry = readdir (folder)) != NULL)
    id = (pid_t) strtol (entry->d_name, NULL, 10);

  return id;
}

static void
add_children_of_thread (IdList *list, pid_t pid, pid_t thread)
{
  char path[MAX_PROC_PATH];
  char *word = NULL;
  size_t size = 0;
  FILE *file;

  snprintf (path, sizeof path, "/proc/%d/task/%d/children", pid, thread);
  if ((file = fopen (path, "re")) == NULL)
    return;

  while (getdelim (&word, &size, ' ', file) > 0)
    append (list, (pid_t) strtol (word, NULL, 10));

  free (word);
  fclose (file);
}

/* A kernel without CONFIG_PROC_CHILDREN leaves no other way than to look at every process. */
static void
add_children (IdList *list, pid_t pid, bool kernel_lists_them)
{
  char threads[MAX_PROC_PATH];
  Status status;
  DIR *folder;
  pid_t id;

  snprintf (threads, sizeof threads, "/proc/%d/task", pid);
  if ((folder = opendir (kernel_lists_them ? threads : "/proc")) == NULL)
    return;

  while ((id = read_id (folder)) > 0)
    if (kernel_lists_them)
      add_children_of_thread (list, pid, id);
    else if (read_status (id, &status) && status.parent == pid)
      append (list, id);

  closedir (folder);
}

static int
compare_ids (const void *a, const void *b)
{
  return *(const pid_t *) a - *(const pid_t *) b;
}

static void
signal_each_once (IdList *targets, int number)
{
  qsort (targets->ids, targets->length, sizeof *targets->ids, compare_ids);

  for (size_t i = 0; i < targets->length; i++)
    if (i == 0 || targets->ids[i] != targets->ids[i - 1])
      {
        kill (targets->ids[i], number);

        /* A stopped process would not act on it. */
        if (number == SIGTERM)
          kill (targets->ids[i], SIGCONT);
      }
}

/* Signals go to whole groups, which also reaches what was forked since the search. */
bool
guard_signal_descendants (pid_t session, int number)
{
  bool kernel_lists_children = access ("/proc/thread-self/children", R_OK) == 0;
  IdList family = { NULL };
  IdList targets = { NULL };
  bool living = false;

  add_children (&family, getpid (), kernel_lists_children);

  for (size_t i = 0; i < family.length; i++)
    {
      pid_t pid = family.ids[i];
      Status status;

      if (!read_status (pid, &status))
        continue;
      add_children (&family, pid, kernel_lists_children);

      /* To kill(), 0 is our own group and -1 is everything. */
      if (status.group <= 1 || (session != 0 && status.session != session))
        continue;

      /* A child that was only just forked is still in our group. */
      append (&targets, status.group == getpgrp () ? pid : -status.group);
      living |= status.state != 'Z';
    }

  if (targets.length > 0)
    signal_each_once (&targets, number);

  free (targets.ids);
  free (family.ids);
  return living;
}
