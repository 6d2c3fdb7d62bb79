/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-private.h"

#include <sys/prctl.h>
#include <unistd.h>

static GPid
resolve (GPid pid)
{
  return pid != 0 ? pid : getpid ();
}

static char *
read_proc (GPid pid, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", resolve (pid), name);
  g_autofree char *contents = NULL;

  if (!g_file_get_contents (path, &contents, length, NULL))
    return NULL;

  return g_steal_pointer (&contents);
}

/* The entries of a folder whose names are numbers. */
static GArray *
list_numbers (const char *path)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GError) error = NULL;
  g_autoptr (GDir) dir = g_dir_open (path, 0, &error);
  const char *name;

  g_assert_no_error (error);
  while ((name = g_dir_read_name (dir)) != NULL)
    if (g_ascii_isdigit (*name))
      {
        int number = (int) g_ascii_strtoll (name, NULL, 10);

        g_array_append_val (numbers, number);
      }

  return numbers;
}

static guint
count_entries (GPid pid, const char *folder)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", resolve (pid), folder);
  g_autoptr (GArray) numbers = list_numbers (path);

  return numbers->len;
}

guint
mcp_test_count_threads (GPid pid)
{
  return count_entries (pid, "task");
}

gsize
mcp_test_get_peak_memory (GPid pid)
{
  g_autofree char *status = read_proc (pid, "status", NULL);
  const char *line = status != NULL ? strstr (status, "VmHWM:") : NULL;

  g_assert_nonnull (line);

  return g_ascii_strtoull (line + strlen ("VmHWM:"), NULL, 10) * 1024;
}

gboolean
mcp_test_can_measure_memory (void)
{
#ifdef HAVE_SANITIZER
  return FALSE;
#else
  return TRUE;
#endif
}

static gboolean
read_state (GPid pid, char *state, GPid *parent)
{
  g_autofree char *stat = read_proc (pid, "stat", NULL);
  const char *name_end = stat != NULL ? strrchr (stat, ')') : NULL;

  if (name_end == NULL)
    return FALSE;

  *state = name_end[2];
  *parent = (GPid) g_ascii_strtoll (name_end + 3, NULL, 10);

  return TRUE;
}

/* To match a race with its suppressions, ThreadSanitizer starts this child, at any moment, and
 * keeps two pipes to it. None of that is the program's leak. */
static gboolean
is_symbolizer (GPid pid)
{
  g_autofree char *name = read_proc (pid, "comm", NULL);

  return g_strcmp0 (name, "llvm-symbolizer\n") == 0;
}

static guint
count_symbolizer_fds (GPid pid)
{
#ifdef HAVE_SANITIZER
  g_autoptr (GArray) all = list_numbers ("/proc");

  for (guint i = 0; i < all->len; i++)
    {
      GPid other = g_array_index (all, GPid, i);
      GPid parent;
      char state;

      if (read_state (other, &state, &parent) && parent == resolve (pid) && is_symbolizer (other))
        return 2;
    }
#endif

  return 0;
}

guint
mcp_test_count_fds (GPid pid)
{
  /* In this order, a symbolizer that starts meanwhile cannot make the count too low. */
  guint not_its_own = count_symbolizer_fds (pid);

  return count_entries (pid, "fd") - not_its_own;
}

GArray *
mcp_test_list_descendants (GPid pid)
{
  g_autoptr (GArray) all = list_numbers ("/proc");
  g_autofree GPid *parents = g_new0 (GPid, all->len);
  GArray *found = g_array_new (FALSE, FALSE, sizeof (GPid));
  GPid root = resolve (pid);
  char state;

  for (guint i = 0; i < all->len; i++)
    read_state (g_array_index (all, GPid, i), &state, &parents[i]);

  g_array_append_val (found, root);
  for (guint next = 0; next < found->len; next++)
    for (guint i = 0; i < all->len; i++)
      if (parents[i] == g_array_index (found, GPid, next) &&
          !is_symbolizer (g_array_index (all, GPid, i)))
        g_array_append_val (found, g_array_index (all, GPid, i));

  return g_array_remove_index (found, 0);
}

gboolean
mcp_test_process_is_running (GPid pid)
{
  GPid parent;
  char state;

  return read_state (pid, &state, &parent) && state != 'Z' && state != 'X';
}

static gboolean
mentions (GPid pid, const char *name, const char *marker)
{
  gsize length = 0;
  g_autofree char *contents = read_proc (pid, name, &length);

  if (contents == NULL)
    return FALSE;

  for (gsize i = 0; i < length; i++)
    if (contents[i] == '\0')
      contents[i] = ' ';

  return strstr (contents, marker) != NULL;
}

guint
mcp_test_count_processes (const char *marker)
{
  g_autoptr (GArray) all = list_numbers ("/proc");
  guint count = 0;

  for (guint i = 0; i < all->len; i++)
    {
      GPid pid = g_array_index (all, GPid, i);

      if (pid != getpid () &&
          (mentions (pid, "cmdline", marker) || mentions (pid, "environ", marker)))
        count++;
    }

  return count;
}

void
mcp_test_assert_fds_at_most (GPid pid, guint count)
{
  gint64 deadline = mcp_test_get_deadline ();

  while (mcp_test_count_fds (pid) > count)
    if (!mcp_test_iterate (deadline))
      g_assert_cmpuint (mcp_test_count_fds (pid), <=, count);
}

static guint
count_descendants (GPid pid)
{
  g_autoptr (GArray) descendants = mcp_test_list_descendants (pid);

  return descendants->len;
}

void
mcp_test_assert_no_children (GPid pid)
{
  MCP_TEST_WAIT_UNTIL (count_descendants (pid) == 0);
}

void
mcp_test_assert_process_ends (GPid pid)
{
  g_assert_cmpint (pid, >, 0);
  MCP_TEST_WAIT_UNTIL (!mcp_test_process_is_running (pid));
}

void
mcp_test_assert_no_processes (const char *marker)
{
  MCP_TEST_WAIT_UNTIL (mcp_test_count_processes (marker) == 0);
}

static void
die_with_parent (gpointer user_data)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static McpTestDir *state_homes;

static void
remove_state_homes (void)
{
  mcp_test_dir_free (state_homes);
}

/* No child finds the tasks and idempotency keys of the user, or of another child. */
static const char *
make_state_home (void)
{
  static guint count;
  g_autofree char *name = g_strdup_printf ("%u", count++);

  if (state_homes == NULL)
    {
      state_homes = mcp_test_dir_new ();
      atexit (remove_state_homes);
    }

  return mcp_test_dir_path (state_homes, name);
}

GSubprocessLauncher *
mcp_test_launcher_new (GSubprocessFlags flags, const char *const *env)
{
  GSubprocessLauncher *launcher = g_subprocess_launcher_new (flags);

  /* A child may exit before it has read its input. */
  signal (SIGPIPE, SIG_IGN);

  g_subprocess_launcher_set_child_setup (launcher, die_with_parent, NULL, NULL);
  g_subprocess_launcher_setenv (launcher, "G_DEBUG", "gc-friendly,fatal-criticals", TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_STATE_HOME", make_state_home (), TRUE);

  for (gsize i = 0; env != NULL && env[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (env[i], "=", 2);

      if (parts[1] != NULL)
        g_subprocess_launcher_setenv (launcher, parts[0], parts[1], TRUE);
      else
        g_subprocess_launcher_unsetenv (launcher, parts[0]);
    }

  return launcher;
}

int
mcp_test_get_status (GSubprocess *process)
{
  return g_subprocess_get_if_exited (process) ? g_subprocess_get_exit_status (process)
                                              : -g_subprocess_get_term_sig (process);
}

static char *
dup_received (McpTestWire *wire)
{
  return g_string_free (g_string_new_len (wire->received->str, (gssize) wire->received->len),
                        FALSE);
}

int
mcp_test_run (const char *const *argv,
              const char *const *env,
              const char *input,
              char **out,
              char **err)
{
  g_autoptr (GSubprocessLauncher) launcher =
      mcp_test_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                 G_SUBPROCESS_FLAGS_STDERR_PIPE,
                             env);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_autoptr (GAsyncResult) exit = NULL;
  McpTestWire *wire = mcp_test_wire_new (NULL, NULL);
  McpTestWire *errors = mcp_test_wire_new (NULL, NULL);
  gint64 deadline = mcp_test_get_deadline ();

  g_assert_no_error (error);

  mcp_test_wire_connect (wire, g_subprocess_get_stdout_pipe (process),
                         g_subprocess_get_stdin_pipe (process));
  mcp_test_wire_connect (errors, g_subprocess_get_stderr_pipe (process), NULL);
  if (input != NULL)
    mcp_test_wire_send (wire, input, strlen (input));
  mcp_test_wire_end_sending (wire);

  g_subprocess_wait_async (process, NULL, mcp_test_store_result, &exit);
  while (exit == NULL)
    if (!mcp_test_iterate (deadline))
      mcp_test_fail (G_STRLOC, "%s hung\n%s", argv[0], errors->received->str);
  mcp_test_wire_drain (wire);
  mcp_test_wire_drain (errors);

  if (out != NULL)
    *out = dup_received (wire);
  if (err != NULL)
    *err = dup_received (errors);
  else
    g_printerr ("%s", errors->received->str);

  mcp_test_wire_free (wire);
  mcp_test_wire_free (errors);

  return mcp_test_get_status (process);
}
