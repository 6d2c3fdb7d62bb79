/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every store has to do, in memory, SQLite and PostgreSQL alike. */

#include "config.h"

#include "mcp-test.h"
#include "server/state/mcp-store-private.h"

#ifdef HAVE_SQLITE
#include "server-sqlite-store.h"
#endif
#ifdef HAVE_POSTGRES
#include "server-postgres-store.h"

extern const PostgresPart mcp_glib_server_postgres_part;
#endif

#define LATER (g_get_real_time () + G_TIME_SPAN_DAY)
#define EARLIER (g_get_real_time () - G_TIME_SPAN_DAY)

typedef struct
{
  const char *name;
  /* Each call gives the store of another server. */
  McpStore *(*open) (void);
  gboolean is_shared;
} Kind;

static McpTestDir *dir;
static McpTestPostgres *postgres;

#ifdef HAVE_SQLITE
static McpStore *
open_sqlite (void)
{
  return sqlite_store_new (dir);
}
#endif

#ifdef HAVE_POSTGRES
static McpStore *
open_postgres (void)
{
  if (postgres == NULL && (postgres = mcp_test_postgres_start ()) == NULL)
    return NULL;

  return mcp_glib_server_postgres_part.new_store (
      mcp_test_postgres_get_url (postgres, "postgres", "postgres"), NULL);
}
#endif

static void
keep_result (GObject *source, GAsyncResult *result, gpointer user_data)
{
  *(GAsyncResult **) user_data = g_object_ref (result);
}

/* The stores outlast a test, so each has its own keys. */
static const char *
key_for (guint number)
{
  g_autofree char *key = g_strdup_printf ("%s/%u", g_test_get_path (), number);

  return g_intern_string (key);
}

static McpRecord *
get (McpStore *store, guint key)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  McpRecord *record;

  mcp_store_read_async (store, key_for (key), keep_result, &result);
  MCP_TEST_WAIT_UNTIL (result != NULL);
  record = mcp_store_read_finish (result, &error);
  g_assert_no_error (error);

  g_test_queue_destroy ((GDestroyNotify) mcp_record_free, record);
  return record;
}

static gboolean
finish_swap (GAsyncResult **result)
{
  g_autoptr (GError) error = NULL;
  gboolean swapped;

  MCP_TEST_WAIT_UNTIL (*result != NULL);
  swapped = mcp_store_swap_finish (*result, &error);
  g_assert_no_error (error);
  g_clear_object (result);
  return swapped;
}

static gboolean
swap (McpStore *store,
      guint key,
      gint64 version,
      const char *value,
      gint64 expiry,
      McpHolder holder)
{
  McpRecord record = { (char *) value, expiry, holder, version };
  GAsyncResult *result = NULL;

  mcp_store_swap_async (store, key_for (key), &record, keep_result, &result);
  return finish_swap (&result);
}

static void
test_keeps_a_record (McpStore **store, gconstpointer kind)
{
  g_autofree char *large = g_strnfill ((gsize) 5 * 1024 * 1024, 'x');
  const char *const values[] = { "{\"a\":\"Grüße 😀 ' \\\\ \\u0000 $1\"}", large, "" };
  gint64 expiry = LATER;

  g_assert_null (get (*store, 0)->value);
  g_assert_cmpint (get (*store, 0)->version, ==, 0);

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    {
      McpRecord *record;

      g_assert_true (
          swap (*store, 0, get (*store, 0)->version, values[i], expiry + i, MCP_HOLDER_SELF));
      record = get (*store, 0);
      g_assert_true (g_str_equal (record->value, values[i]));
      g_assert_cmpint (record->expires, ==, expiry + i);
      g_assert_cmpint (record->holder, ==, MCP_HOLDER_SELF);
    }

  g_assert_true (swap (*store, 0, get (*store, 0)->version, NULL, 0, MCP_HOLDER_SELF));
  g_assert_null (get (*store, 0)->value);
}

static void
test_expires_once_released (McpStore **store, gconstpointer kind)
{
  g_assert_true (swap (*store, 0, 0, "held", EARLIER, MCP_HOLDER_SELF));
  g_assert_cmpstr (get (*store, 0)->value, ==, "held");

  g_assert_true (swap (*store, 0, get (*store, 0)->version, "old", EARLIER, MCP_HOLDER_NOBODY));
  g_assert_null (get (*store, 0)->value);

  g_assert_true (swap (*store, 0, 0, "new", LATER, MCP_HOLDER_NOBODY));
  g_assert_cmpstr (get (*store, 0)->value, ==, "new");
  g_assert_cmpint (get (*store, 0)->holder, ==, MCP_HOLDER_NOBODY);
}

static void
test_refuses_a_stale_swap (McpStore **store, gconstpointer kind)
{
  g_autoptr (McpStore) other = ((const Kind *) kind)->open ();
  gint64 version;

  g_assert_true (swap (*store, 0, 0, "first", LATER, MCP_HOLDER_NOBODY));
  g_assert_false (swap (other, 0, 0, "second", LATER, MCP_HOLDER_NOBODY));

  version = get (other, 0)->version;
  g_assert_true (swap (*store, 0, version, "third", LATER, MCP_HOLDER_NOBODY));
  g_assert_false (swap (other, 0, version, "fourth", LATER, MCP_HOLDER_NOBODY));
  g_assert_false (swap (other, 0, version, NULL, 0, MCP_HOLDER_NOBODY));
  g_assert_cmpstr (get (other, 0)->value, ==, "third");
}

static void
test_has_one_winner (McpStore **store, gconstpointer kind)
{
  g_autoptr (McpStore) other = ((const Kind *) kind)->open ();
  McpRecord record = { (char *) "mine", LATER, MCP_HOLDER_SELF };
  GAsyncResult *ours[200] = { NULL };
  GAsyncResult *theirs[G_N_ELEMENTS (ours)] = { NULL };
  const guint n = G_N_ELEMENTS (ours);

  /* In opposite orders, as for a deadlock. */
  for (guint i = 0; i < n; i++)
    {
      mcp_store_swap_async (*store, key_for (i), &record, keep_result, &ours[i]);
      mcp_store_swap_async (other, key_for (n - 1 - i), &record, keep_result, &theirs[n - 1 - i]);
    }

  for (guint i = 0; i < n; i++)
    {
      gboolean is_ours = finish_swap (&ours[i]);

      g_assert_cmpint (finish_swap (&theirs[i]), !=, is_ours);
      g_assert_cmpint (get (*store, i)->holder, ==, is_ours ? MCP_HOLDER_SELF : MCP_HOLDER_OTHER);
    }
}

static void
test_knows_who_lives (McpStore **store, gconstpointer kind)
{
  g_autoptr (McpStore) other = ((const Kind *) kind)->open ();

  g_assert_true (swap (other, 0, 0, "running", LATER, MCP_HOLDER_SELF));
  g_assert_true (swap (other, 1, 0, "overdue", EARLIER, MCP_HOLDER_SELF));
  g_assert_cmpint (get (*store, 1)->holder, ==, MCP_HOLDER_OTHER);

  g_assert_true (swap (*store, 0, get (*store, 0)->version, "changed", LATER, MCP_HOLDER_OTHER));
  g_assert_cmpint (get (other, 0)->holder, ==, MCP_HOLDER_SELF);

  g_clear_object (&other);
  MCP_TEST_WAIT_UNTIL (get (*store, 0)->holder == MCP_HOLDER_DEAD);
  g_assert_cmpstr (get (*store, 0)->value, ==, "changed");
  g_assert_null (get (*store, 1)->value);
}

typedef void (*Test) (McpStore **store, gconstpointer kind);

typedef struct
{
  const Kind *kind;
  Test test;
} Case;

static void
run_case (gconstpointer data)
{
  const Case *self = data;
  g_autoptr (McpStore) store = self->kind->open ();

  if (store == NULL)
    return;

  g_assert_cmpint (mcp_store_get_shared (store), ==, self->kind->is_shared);
  self->test (&store, self->kind);
}

static void
add (const Kind *kind, const char *name, Test test)
{
  g_autofree char *path = g_strdup_printf ("/contract/%s/%s", kind->name, name);
  Case self = { kind, test };

  g_test_add_data_func_full (path, g_memdup2 (&self, sizeof self), run_case, g_free);
}

int
main (int argc, char **argv)
{
  static const Kind kinds[] = {
    { "memory", mcp_memory_store_new, FALSE },
#ifdef HAVE_SQLITE
    { "sqlite", open_sqlite, TRUE },
#endif
#ifdef HAVE_POSTGRES
    { "postgres", open_postgres, TRUE },
#endif
  };
  int status;

  g_test_init (&argc, &argv, NULL);

  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS (kinds); kind++)
    {
      add (kind, "keeps-a-record", test_keeps_a_record);
      add (kind, "expires-once-released", test_expires_once_released);
      if (!kind->is_shared)
        continue;

      add (kind, "refuses-a-stale-swap", test_refuses_a_stale_swap);
      add (kind, "has-one-winner", test_has_one_winner);
      add (kind, "knows-who-lives", test_knows_who_lives);
    }

  dir = mcp_test_dir_new ();
  status = g_test_run ();
  g_clear_pointer (&postgres, mcp_test_postgres_free);
  mcp_test_dir_free (dir);
  return status;
}
