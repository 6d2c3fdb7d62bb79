/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-module.h"

#include <sqlite3.h>

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
#define READ_ONLY "'settings': {'path': 'shop.db'}"
#define WRITABLE "'settings': {'path': 'shop.db', 'writable': true}"

typedef struct
{
  McpTestDir *dir;
  sqlite3 *database;
  McpTestPeer *peer;
} Fixture;

static gboolean
try_directly (Fixture *f, const char *sql)
{
  return sqlite3_exec (f->database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static void
set_up (Fixture *f, gconstpointer keys)
{
  g_autofree char *manifest = g_strdup_printf ("{'module': 'sqlite', %s}", (const char *) keys);

  f->dir = mcp_test_dir_new ();
  g_assert_cmpint (sqlite3_open (mcp_test_dir_path (f->dir, "shop.db"), &f->database), ==,
                   SQLITE_OK);
  g_assert_true (try_directly (f, "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT UNIQUE);"
                                  "CREATE TABLE sale (item REFERENCES item);"
                                  "INSERT INTO item (name) VALUES ('apple'), ('fig'), ('pear')"));

  f->peer = mcp_test_serve_manifest (MCP_TEST_STATELESS, f->dir, NULL, manifest);
  mcp_test_peer_request (f->peer, "tools/list", NULL);
}

static void
tear_down (Fixture *f, gconstpointer keys)
{
  mcp_test_peer_finish (f->peer);
  mcp_test_peer_free (f->peer);
  sqlite3_close (f->database);
  mcp_test_dir_free (f->dir);
}

static JsonNode *
query (Fixture *f, const char *sql, const char *params)
{
  return mcp_test_peer_call (f->peer, "sql_query", "{'sql': \"%s\", 'params': %s}", sql, params);
}

static void
assert_rows (Fixture *f, const char *sql, const char *params, const char *rows)
{
  mcp_assert_json (query (f, sql, params), STRUCTURED ("rows"), rows);
}

static void
assert_fails (Fixture *f, const char *sql, const char *params, const char *kind, const char *text)
{
  mcp_assert_json_contains (mcp_assert_failure (query (f, sql, params), kind), "message", text);
}

static void
test_values_stay_intact (Fixture *f, gconstpointer keys)
{
  static const char values[] = "[9223372036854775807, -9223372036854775808, 9007199254740993, 0.1,"
                               " null, \"'; DROP TABLE item; --€\", {'base64': 'AP8AgA=='},"
                               " {'base64': ''}]";
  JsonNode *reply = query (f, "SELECT ?, ?, ?, ?, ?, ?, ?, ?", values);

  mcp_assert_json (reply, STRUCTURED ("rows[0]"), values);
  mcp_assert_json_contains (reply, "result.content[0].text", "9007199254740993");

  assert_rows (f, "SELECT hex(:a), @b", "{'a': {'base64': 'AP8='}, '@b': true}", "[['00FF', 1]]");
  assert_rows (f, "SELECT sum(value) FROM json_each(?)", "[[1, 2]]", "[[3]]");
  assert_rows (f, "SELECT -9e999, CAST(x'61ff0062' AS TEXT); -- fine", "[]",
               "[['-Infinity', {'base64': 'Yf8AYg=='}]]");
}

static void
test_mistakes_are_named (Fixture *f, gconstpointer keys)
{
  assert_fails (f, "SELECT * FROM itme", "[]", "invalid_arguments", "no such table: itme");
  assert_fails (f, "SELECT ?", "[]", "invalid_arguments", "1 parameters");
  assert_fails (f, "SELECT :a", "{'b': 1}", "invalid_arguments", "':a'");
  assert_fails (f, "SELECT ?", "[{'base64': 'a!bc'}]", "invalid_arguments", "base64");
  assert_fails (f, "-- nothing", "[]", "invalid_arguments", "one statement");
  assert_fails (f, "DELETE FROM item; SELECT 1", "[]", "invalid_arguments", "one statement");
  assert_fails (f, "INSERT INTO sale VALUES (99)", "[]", "invalid_arguments", "FOREIGN KEY");
  assert_fails (f, "SELECT randomblob(900000000)", "[]", "too_large", "MiB");
  assert_rows (f, "SELECT count(*) FROM item", "[]", "[[3]]");
}

static void
test_read_only (Fixture *f, gconstpointer keys)
{
  static const char *const changes[] = {
    "DELETE FROM item", "DELETE FROM item RETURNING id", "WITH x AS (SELECT 1) DELETE FROM item",
    "DROP TABLE sale",  "CREATE TEMP TABLE t (a)",       "PRAGMA user_version = 2",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    assert_fails (f, changes[i], "[]", "denied", "read-only");

  assert_rows (f, "SELECT count(*) FROM item", "[]", "[[3]]");
  assert_rows (f, "PRAGMA journal_mode", "[]", "[['delete']]");
  mcp_assert_json_string (query (f, "PRAGMA table_info(item)", "[]"), STRUCTURED ("rows[1][1]"),
                          "name");
}

static void
test_stays_in_its_file (Fixture *f, gconstpointer keys)
{
  g_autofree char *other = g_strdup_printf ("['%s']", mcp_test_dir_path (f->dir, "other.db"));

  assert_fails (f, "ATTACH ? AS other", other, "denied", "ATTACH");
  mcp_assert_failure (query (f, "VACUUM INTO ?", other), "denied");
  assert_fails (f, "SELECT load_extension(?)", other, "denied", "Extensions");
  assert_fails (f, "PRAGMA writable_schema = ON", "[]", "denied", "PRAGMA");
  assert_fails (f, "PRAGMA Hard_Heap_Limit = 1", "[]", "denied", "PRAGMA");
  assert_fails (f, "BEGIN", "[]", "denied", "transaction");
  g_assert_null (mcp_test_dir_read (f->dir, "other.db"));
}

static void
test_writes (Fixture *f, gconstpointer keys)
{
  mcp_assert_json_includes (query (f, "INSERT INTO item (name) VALUES (?)", "['kiwi']"),
                            "result.structuredContent", "{'changes': 1, 'last_insert_rowid': 4}");
  g_assert_false (try_directly (f, "INSERT INTO item (name) VALUES ('kiwi')"));

  mcp_assert_json_includes (
      query (f, ENDLESS "INSERT INTO sale SELECT 1 FROM n LIMIT 1500 RETURNING item", "[]"),
      "result.structuredContent", "{'changes': 1500, 'truncated': true}");
  assert_rows (f, "SELECT count(*) FROM sale", "[]", "[[1500]]");

  assert_rows (f, "CREATE VIRTUAL TABLE words USING fts5(body)", "[]", "[]");
  assert_rows (f, "INSERT INTO words VALUES ('ripe fig')", "[]", "[]");
  assert_rows (f, "SELECT body FROM words('fig')", "[]", "[['ripe fig']]");
}

static void
test_caps_say_when_they_cut (Fixture *f, gconstpointer keys)
{
  JsonNode *reply = query (f, "SELECT id FROM item", "[]");

  mcp_assert_json (
      reply, "result.structuredContent",
      "{'row_count': 3, 'truncated': false, 'columns': ['id'], 'rows': [[1], [2], [3]]}");

  reply = query (f, ENDLESS "SELECT i FROM n", "[]");
  mcp_assert_json_includes (reply, "result.structuredContent",
                            "{'row_count': 3, 'truncated': true}");
  mcp_assert_json_contains (reply, "result.content[0].text", "max_rows");

  reply = query (f, "SELECT hex(zeroblob(30)) FROM item", "[]");
  mcp_assert_json_includes (reply, "result.structuredContent",
                            "{'row_count': 1, 'truncated': true}");
  mcp_assert_json_contains (reply, STRUCTURED ("notice"), "max_bytes");
}

/* Each value is within its own limit, but a row holds all of them at once. */
static void
test_memory_is_capped (Fixture *f, gconstpointer keys)
{
  g_autoptr (GString) sql = g_string_new ("SELECT 1");

  for (guint i = 0; i < 20; i++)
    g_string_append_printf (sql, ", CAST(zeroblob(%u) AS TEXT)", 50000000 + i);

  assert_fails (f, sql->str, "[]", "too_large", "512 MiB of memory");
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (mcp_test_peer_get_pid (f->peer)), <, 600 << 20);
  assert_rows (f, "SELECT count(*) FROM item", "[]", "[[3]]");
}

static gboolean
is_unlocked (Fixture *f)
{
  return try_directly (f, "BEGIN EXCLUSIVE; COMMIT");
}

/* The statement holds a lock for as long as it runs. */
static void
test_cancel_interrupts (Fixture *f, gconstpointer keys)
{
  gint64 id = mcp_test_peer_send_call (f->peer, "sql_query", "{'sql': '%s'}",
                                       ENDLESS "SELECT sum(i * id) FROM item, n");

  MCP_TEST_WAIT_UNTIL (!is_unlocked (f));
  assert_rows (f, "SELECT 1", "[]", "[[1]]");

  mcp_test_peer_cancel (f->peer, id);
  MCP_TEST_WAIT_UNTIL (is_unlocked (f));
  mcp_test_peer_ping (f->peer);
  mcp_test_peer_assert_quiet (f->peer);
}

static void
test_deadline_interrupts (Fixture *f, gconstpointer keys)
{
  mcp_assert_failure (query (f, ENDLESS "INSERT INTO sale SELECT 1 FROM n WHERE i < 9", "[]"),
                      "timeout");
  MCP_TEST_WAIT_UNTIL (is_unlocked (f));
  g_assert_true (try_directly (f, "DELETE FROM sale"));
  g_assert_cmpint (sqlite3_changes (f->database), ==, 0);
}

static void
test_lock_is_retryable (Fixture *f, gconstpointer keys)
{
  /* The first lock stops a writer at its start, the second only at its commit. */
  static const char *const locks[] = { "BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM item" };

  for (gsize i = 0; i < G_N_ELEMENTS (locks); i++)
    {
      JsonNode *failure;

      g_assert_true (try_directly (f, locks[i]));
      failure = mcp_assert_failure (query (f, "INSERT INTO sale VALUES (1)", "[]"), "overloaded");
      mcp_assert_json (failure, "retryable", "true");
      mcp_assert_json_contains (failure, "message", "locked");

      g_assert_true (try_directly (f, "COMMIT"));
      assert_rows (f, "SELECT count(*) FROM sale", "[]", "[[0]]");
    }
}

static void
test_schema (Fixture *f, gconstpointer keys)
{
  mcp_assert_json (mcp_test_peer_call (f->peer, "sql_schema", "{}"), STRUCTURED ("row_count"), "2");
  mcp_assert_json (mcp_test_peer_call (f->peer, "sql_schema", "{'table': 'SALE'}"),
                   STRUCTURED ("rows"),
                   "[['table', 'sale', 'CREATE TABLE sale (item REFERENCES item)']]");
}

static const char declared[] = READ_ONLY
    ", 'tools': {'find': {'description': 'Finds items', 'inputSchema': {'type': 'object',"
    " 'properties': {'name': {'type': 'string'}, 'ids': {'type': 'array', 'items': {}},"
    " 'limit': {'type': 'integer', 'default': 9}}},"
    " 'sql': 'SELECT id FROM item WHERE name = {name} OR id IN ({ids}) ORDER BY id LIMIT :limit'}}";

static void
test_declared (Fixture *f, gconstpointer keys)
{
  static const char *const cases[][2] = {
    { "{'name': 'fig'}", "[[2]]" },      { "{'name': \"x' OR 1 --\"}", "[]" },
    { "{'ids': [1, 3]}", "[[1], [3]]" }, { "{'ids': [1, 3], 'limit': 1}", "[[1]]" },
    { "{'ids': ['0) OR (1']}", "[]" },   { "{'ids': []}", "[]" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    mcp_assert_json (mcp_test_peer_call (f->peer, "find", "%s", cases[i][0]), STRUCTURED ("rows"),
                     cases[i][1]);
}

static void
test_check (Fixture *f, gconstpointer keys)
{
  static const char *const statements[][2] = {
    { "SELECT * FROM itme", "no such table" },
    { "SELECT '%{x}%'", "inside quotes" },
    { "SELECT :y", "':y'" },
    { "DELETE FROM item", "read-only" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (statements); i++)
    {
      g_autofree char *manifest = g_strdup_printf (
          "{'module': 'sqlite', " READ_ONLY ", 'tools': {'t': {'description': 'd', 'sql': \"%s\","
          " 'inputSchema': {'type': 'object', 'properties': {'x': {'type': 'string'}}}}}}",
          statements[i][0]);

      mcp_test_assert_manifest_problem (f->dir, manifest, statements[i][1]);
    }

  mcp_test_assert_manifest_problem (f->dir, "{'module': 'sqlite', 'settings': {'path': 'no.db'}}",
                                    "unable to open");
  mcp_test_assert_manifest_problem (
      f->dir, "{'module': 'sqlite', 'settings': {'path': 'plugin.json'}}", "not a database");
}

static void
test_sample (Fixture *f, gconstpointer keys)
{
  g_autofree char *database = g_strconcat ("DATABASE=", f->dir, "/shop.db", NULL);
  g_autoptr (McpTestPeer) peer = mcp_test_serve_sample ("database.json", MCP_TEST_STRV (database));

  mcp_assert_json (mcp_test_peer_call (peer, "list_columns", "{'table': 'item'}"),
                   STRUCTURED ("rows"), "[['id', 'INTEGER'], ['name', 'TEXT']]");
  mcp_test_peer_finish (peer);
}

static JsonNode *
script (Fixture *f, const char *sql)
{
  return mcp_test_peer_call (f->peer, "sql_script", "{'sql': \"%s\"}", sql);
}

static void
test_misspelt_column (Fixture *f, gconstpointer keys)
{
  g_assert_true (try_directly (f, "CREATE VIEW figs AS SELECT id FROM item WHERE name = \"fig\""));

  assert_fails (f, "DELETE FROM item WHERE \\\"nmae\\\" != 'keep'", "[]", "invalid_arguments",
                "no such column: nmae");
  assert_fails (f, "SELECT \\\"di\\\" FROM figs", "[]", "invalid_arguments", "no such column: di");
  assert_rows (f, "SELECT count(*) FROM item", "[]", "[[3]]");
  assert_rows (f, "SELECT \\\"id\\\" AS \\\"a`\\\"\\\"b\\\", '\\\"x\\\"' FROM figs", "[]",
               "[[2, '\"x\"']]");
}

static void
test_rebuild_keeps_other_rows (Fixture *f, gconstpointer keys)
{
  g_assert_true (try_directly (f, "CREATE TABLE tag (item REFERENCES item ON DELETE CASCADE);"
                                  "INSERT INTO tag VALUES (1), (2);"
                                  "CREATE VIEW names AS SELECT name FROM item"));

  assert_fails (f, "DROP TABLE item", "[]", "invalid_arguments", "in a single sql_script");
  mcp_assert_json (script (f, "CREATE TABLE new (id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
                              "INSERT INTO new SELECT * FROM item; DROP TABLE item;"
                              "ALTER TABLE new RENAME TO item; -- done"),
                   "result.structuredContent", "{'statements': 4, 'changes': 3}");
  assert_rows (f, "SELECT (SELECT count(*) FROM tag), count(*) FROM names", "[]", "[[2, 3]]");

  mcp_assert_json_absent (script (f, "DELETE FROM item WHERE id = 1"), "result.isError");
  assert_rows (f, "SELECT * FROM tag", "[]", "[[2]]");
  mcp_assert_json_absent (query (f, "DROP TABLE tag", "[]"), "result.isError");
}

static void
test_script_is_all_or_none (Fixture *f, gconstpointer keys)
{
  mcp_assert_json_contains (
      mcp_assert_failure (script (f, "DELETE FROM item; SELECT nothing_here"), "invalid_arguments"),
      "message", "statement 2");
  mcp_assert_failure (script (f, "DELETE FROM item; COMMIT; SELECT nothing_here"), "denied");
  assert_rows (f, "SELECT count(*) FROM item", "[]", "[[3]]");
}

static void
test_temporary_table (Fixture *f, gconstpointer keys)
{
  assert_fails (f, "CREATE TEMP TABLE t (a)", "[]", "denied", "gone at the next call");
  assert_fails (f, "CREATE TABLE temp.t (a)", "[]", "denied", "gone at the next call");
  mcp_assert_json (script (f, "CREATE TEMP TABLE t AS SELECT 1; INSERT INTO sale SELECT * FROM t"),
                   STRUCTURED ("statements"), "2");
}

static void
test_hot_journal (Fixture *f, gconstpointer keys)
{
  g_autofree char *journal = NULL;
  gsize length;

  g_assert_true (try_directly (
      f, "PRAGMA cache_size = 1; BEGIN; INSERT INTO sale VALUES (zeroblob(1000000))"));
  g_assert_true (
      g_file_get_contents (mcp_test_dir_path (f->dir, "shop.db-journal"), &journal, &length, NULL));
  g_assert_true (try_directly (f, "ROLLBACK"));
  g_assert_true (g_file_set_contents (mcp_test_dir_path (f->dir, "shop.db-journal"), journal,
                                      (gssize) length, NULL));

  assert_fails (f, "SELECT * FROM item", "[]", "failed", "left a journal");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

#define ADD(name, func, keys) g_test_add ("/sqlite/" name, Fixture, keys, set_up, func, tear_down)
  ADD ("values-stay-intact", test_values_stay_intact, READ_ONLY);
  ADD ("mistakes-are-named", test_mistakes_are_named, WRITABLE);
  ADD ("read-only", test_read_only, READ_ONLY);
  ADD ("stays-in-its-file/read-only", test_stays_in_its_file, READ_ONLY);
  ADD ("stays-in-its-file/writable", test_stays_in_its_file, WRITABLE);
  ADD ("writes", test_writes, WRITABLE);
  ADD ("caps-say-when-they-cut", test_caps_say_when_they_cut,
       "'settings': {'path': 'shop.db', 'max_rows': 3, 'max_bytes': 100}");
  ADD ("memory-is-capped", test_memory_is_capped, READ_ONLY);
  ADD ("cancel-interrupts", test_cancel_interrupts, READ_ONLY);
  ADD ("deadline-interrupts", test_deadline_interrupts, "'timeout': 0.5, " WRITABLE);
  ADD ("lock-is-retryable", test_lock_is_retryable,
       "'settings': {'path': 'shop.db', 'writable': true, 'busy_timeout': 0.1}");
  ADD ("misspelt-column", test_misspelt_column, WRITABLE);
  ADD ("rebuild-keeps-other-rows", test_rebuild_keeps_other_rows, WRITABLE);
  ADD ("script-is-all-or-none", test_script_is_all_or_none, WRITABLE);
  ADD ("temporary-table", test_temporary_table, WRITABLE);
  ADD ("hot-journal", test_hot_journal, READ_ONLY);
  ADD ("schema", test_schema, READ_ONLY);
  ADD ("declared", test_declared, declared);
  ADD ("sample", test_sample, READ_ONLY);
  ADD ("check", test_check, READ_ONLY);

  return g_test_run ();
}
