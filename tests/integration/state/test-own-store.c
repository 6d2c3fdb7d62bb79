/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A store that an application brings, made with the public API alone. */

#include "whoami.h"

#define CALL "'name': 'whoami', 'arguments': {'idempotency_key': 'a'}"

typedef enum
{
  MOOD_PROMPT,
  MOOD_LATE,      /* answers from the loop */
  MOOD_CONTESTED, /* loses every other swap */
  MOOD_BUSY,
  MOOD_FORGETFUL, /* drops its operations */
} Mood;

G_DECLARE_FINAL_TYPE (TestStore, test_store, TEST, STORE, McpStore)

/* It has room for one record. */
struct _TestStore
{
  McpStore parent_instance;

  Mood mood;
  guint n_swaps;
  McpStoreOperation *written;
};

G_DEFINE_FINAL_TYPE (TestStore, test_store, MCP_TYPE_STORE)

static gboolean
test_store_read (McpStore *store, McpStoreOperation *operation, GError **error)
{
  TestStore *self = TEST_STORE (store);

  if (self->mood == MOOD_BUSY)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_OVERLOADED, "The shelf is being dusted");
      return FALSE;
    }

  if (self->mood == MOOD_FORGETFUL)
    return TRUE;

  if (self->written == NULL)
    mcp_store_operation_return_absent (operation);
  else
    mcp_store_operation_return_record (operation, mcp_store_operation_get_value (self->written),
                                       mcp_store_operation_get_expiry (self->written),
                                       mcp_store_operation_get_holder (self->written), 7);
  return TRUE;
}

static void
confirm (gpointer data)
{
  g_autoptr (McpStoreOperation) operation = data;

  mcp_store_operation_return_swapped (operation, TRUE);
  /* Only the first answer counts. */
  mcp_store_operation_return_swapped (operation, FALSE);
}

static gboolean
test_store_swap (McpStore *store, McpStoreOperation *operation, GError **error)
{
  TestStore *self = TEST_STORE (store);

  g_assert_cmpint (mcp_store_operation_get_version (operation), ==, self->written != NULL ? 7 : 0);
  if (self->n_swaps++ % 2 == 0 && self->mood == MOOD_CONTESTED)
    {
      mcp_store_operation_return_swapped (operation, FALSE);
      return TRUE;
    }

  g_set_object (&self->written, operation);
  if (self->mood == MOOD_LATE)
    g_timeout_add_once (20, confirm, g_object_ref (operation));
  else
    confirm (g_object_ref (operation));
  return TRUE;
}

static void
test_store_finalize (GObject *object)
{
  g_clear_object (&TEST_STORE (object)->written);

  G_OBJECT_CLASS (test_store_parent_class)->finalize (object);
}

static void
test_store_class_init (TestStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = test_store_finalize;
  MCP_STORE_CLASS (klass)->read = test_store_read;
  MCP_STORE_CLASS (klass)->swap = test_store_swap;
}

static void
test_store_init (TestStore *self)
{
}

static TestStore *
use_store (McpServer *server, Mood mood)
{
  g_autoptr (McpStore) store = g_object_new (test_store_get_type (), NULL);

  TEST_STORE (store)->mood = mood;
  mcp_server_set_store (server, store);
  return TEST_STORE (mcp_server_get_store (server));
}

static void
test_keeps_the_answer (McpServer **server, gconstpointer data)
{
  Mood mood = GPOINTER_TO_INT (data);
  TestStore *store = use_store (*server, mood);

  for (int i = 0; i < 2; i++)
    {
      mcp_assert_json_string (send_as (*server, "first", "tools/call", CALL),
                              "result.content[0].text", "first");
      g_assert_nonnull (strstr (mcp_store_operation_get_value (store->written), "\"first\""));
      g_assert_cmpint (mcp_store_operation_get_holder (store->written), ==, MCP_HOLDER_NOBODY);
      g_assert_cmpuint (store->n_swaps, ==, mood == MOOD_CONTESTED ? 4 : 2);
    }
}

static void
test_refusal_reaches_the_client (McpServer **server, gconstpointer data)
{
  JsonNode *failure;

  use_store (*server, MOOD_BUSY);
  failure = mcp_assert_failure (send_as (*server, "first", "tools/call", CALL), "overloaded");
  mcp_assert_json_contains (failure, "message", "dusted");
  mcp_assert_json_includes (failure, "", "{'retryable': true}");
}

static void
test_dropped_operation_fails (McpServer **server, gconstpointer data)
{
  use_store (*server, MOOD_FORGETFUL);
  mcp_assert_json_contains (
      mcp_assert_failure (send_as (*server, "first", "tools/call", CALL), "failed"), "message",
      "no answer");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add ("/own-store/answers-at-once", McpServer *, GINT_TO_POINTER (MOOD_PROMPT), set_up,
              test_keeps_the_answer, tear_down);
  g_test_add ("/own-store/answers-later", McpServer *, GINT_TO_POINTER (MOOD_LATE), set_up,
              test_keeps_the_answer, tear_down);
  g_test_add ("/own-store/loses-a-race", McpServer *, GINT_TO_POINTER (MOOD_CONTESTED), set_up,
              test_keeps_the_answer, tear_down);
  g_test_add ("/own-store/refusal-reaches-the-client", McpServer *, NULL, set_up,
              test_refusal_reaches_the_client, tear_down);
  g_test_add ("/own-store/dropped-operation-fails", McpServer *, NULL, set_up,
              test_dropped_operation_fails, tear_down);

  return g_test_run ();
}
