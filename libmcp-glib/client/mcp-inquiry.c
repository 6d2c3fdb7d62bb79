/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-inquiry-private.h"
#include "runtime/mcp-number-private.h"
#include "json/mcp-json-writer-private.h"

/**
 * McpInquiry:
 *
 * A [class@Question] from a server, waiting for its answer.
 *
 * It looks the same whether the server sent a request, an `input_required` result or a task that
 * waits for input. Keep a reference to answer later, from any thread. The first answer counts, and
 * one that comes too late is dropped.
 */
struct _McpInquiry
{
  GObject parent_instance;

  McpQuestion *question;
  char *key;
  GCancellable *cancellable;
  McpContextQueue *queue;

  int answered; /* atomic; whoever sets it fills in the next two */
  McpInquiryOutcome outcome;
  char *text;

  /* These belong to the client's context. */
  McpConnection *connection; /* NULL once the inquiry is over */
  McpCall *call;
  gboolean is_guess;
  McpTimer timer;
  McpInquiryFunc func;
  gpointer user_data;
};

G_DEFINE_FINAL_TYPE (McpInquiry, mcp_inquiry, G_TYPE_OBJECT)

static void
mcp_inquiry_finalize (GObject *object)
{
  McpInquiry *self = MCP_INQUIRY (object);

  g_clear_object (&self->question);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->call);
  g_clear_pointer (&self->queue, mcp_context_queue_unref);
  g_free (self->key);
  g_free (self->text);

  G_OBJECT_CLASS (mcp_inquiry_parent_class)->finalize (object);
}

static void
mcp_inquiry_class_init (McpInquiryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_inquiry_finalize;
}

static void
mcp_inquiry_init (McpInquiry *self)
{
  self->cancellable = g_cancellable_new ();
}

static void
do_nothing (gpointer data)
{
}

static void
cancel_and_unref (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  g_object_unref (cancellable);
}

static void
end (McpInquiry *self, gboolean cancel)
{
  self->connection = NULL;
  mcp_timer_stop (&self->timer);

  /* As the destructor, so that it also happens when the client goes before the call runs. */
  if (cancel)
    mcp_context_queue_post (self->queue, do_nothing, g_object_ref (self->cancellable),
                            cancel_and_unref);
}

static void
deliver (gpointer data)
{
  McpInquiry *self = data;

  if (self->connection == NULL)
    return;

  end (self, FALSE);
  self->func (self, self->outcome, self->text, self->user_data);
}

static void
settle (McpInquiry *self, McpInquiryOutcome outcome, const char *text)
{
  if (!g_atomic_int_compare_and_exchange (&self->answered, FALSE, TRUE))
    return;

  self->outcome = outcome;
  self->text = g_strdup (text);
  mcp_context_queue_post (self->queue, deliver, g_object_ref (self), g_object_unref);
}

static void
on_expired (gpointer user_data)
{
  g_autoptr (McpInquiry) self = g_object_ref (user_data);
  g_autofree char *text = g_strdup_printf (
      "no answer came within the limit of %s s",
      MCP_FORMAT_NUMBER ("%g", mcp_connection_get_settings (self->connection)->input_timeout));

  end (self, TRUE);
  self->func (self, MCP_INQUIRY_EXPIRED, text, self->user_data);
}

static gboolean
offer_to (McpInquiry *self, gpointer instance)
{
  gboolean taken = FALSE;

  if (instance != NULL && self->connection != NULL)
    g_signal_emit_by_name (instance, "question", self, &taken);
  return taken || g_atomic_int_get (&self->answered);
}

static void
offer (gpointer data)
{
  McpInquiry *self = data;
  g_autoptr (McpCall) call = g_steal_pointer (&self->call);
  GObject *emitter =
      self->connection != NULL ? mcp_connection_get_emitter (self->connection) : NULL;

  if (!offer_to (self, self->is_guess ? NULL : call) && !offer_to (self, emitter) &&
      !offer_to (self, self->is_guess ? call : NULL))
    settle (self, MCP_INQUIRY_UNHANDLED, "the client has no handler for it");
}

McpInquiry *
mcp_inquiry_start (McpConnection *connection,
                   McpCall *call,
                   gboolean is_guess,
                   McpQuestion *question,
                   const char *key,
                   McpInquiryFunc func,
                   gpointer user_data)
{
  McpInquiry *self = g_object_new (MCP_TYPE_INQUIRY, NULL);

  self->question = g_object_ref (question);
  self->key = g_strdup (key);
  self->queue = mcp_context_queue_ref (mcp_connection_get_queue (connection));
  self->connection = connection;
  g_set_object (&self->call, call);
  self->is_guess = is_guess;
  self->func = func;
  self->user_data = user_data;

  mcp_connection_start_timer (connection, &self->timer,
                              mcp_connection_get_settings (connection)->input_timeout, on_expired,
                              self);
  mcp_context_queue_post (self->queue, offer, g_object_ref (self), g_object_unref);
  return self;
}

void
mcp_inquiry_withdraw (McpInquiry *self)
{
  if (self->connection != NULL)
    end (self, TRUE);
  g_object_unref (self);
}

/**
 * mcp_inquiry_get_question:
 * @self: an inquiry
 *
 * Gets what the server asks.
 *
 * Returns: (transfer none): the question
 */
McpQuestion *
mcp_inquiry_get_question (McpInquiry *self)
{
  g_return_val_if_fail (MCP_IS_INQUIRY (self), NULL);

  return self->question;
}

/**
 * mcp_inquiry_get_key:
 * @self: an inquiry
 *
 * Gets the server's name for the question: its key, or in the handshake era the id of its request.
 *
 * Returns: the name
 */
const char *
mcp_inquiry_get_key (McpInquiry *self)
{
  g_return_val_if_fail (MCP_IS_INQUIRY (self), NULL);

  return self->key;
}

/**
 * mcp_inquiry_get_cancellable:
 * @self: an inquiry
 *
 * Gets a cancellable that fires when the answer is no longer wanted: the call ended, the server
 * withdrew the question, or [property@Client:input-timeout] passed.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
mcp_inquiry_get_cancellable (McpInquiry *self)
{
  g_return_val_if_fail (MCP_IS_INQUIRY (self), NULL);

  return self->cancellable;
}

/**
 * mcp_inquiry_answer:
 * @self: an inquiry
 * @answer: an `ElicitResult`, `CreateMessageResult` or `ListRootsResult`
 *
 * Answers a question of any kind. The answer is sent as it is.
 */
void
mcp_inquiry_answer (McpInquiry *self, JsonNode *answer)
{
  g_autofree char *text = NULL;

  g_return_if_fail (MCP_IS_INQUIRY (self));
  g_return_if_fail (answer != NULL && JSON_NODE_HOLDS_OBJECT (answer));

  text = mcp_json_to_string (answer, FALSE);
  settle (self, MCP_INQUIRY_ANSWERED, text);
}

static gboolean
is_for_a_person (McpInquiry *self)
{
  McpQuestionKind kind = mcp_question_get_kind (self->question);

  return kind == MCP_QUESTION_KIND_FORM || kind == MCP_QUESTION_KIND_URL;
}

static void
write_form (McpInquiry *self, JsonNode *content, GString *out)
{
  g_autoptr (McpJsonDocument) params =
      mcp_json_document_new_from_node (mcp_question_get_params (self->question));
  g_autoptr (McpJsonDocument) filled =
      content != NULL ? mcp_json_document_new_from_node (content) : NULL;
  const McpJson *schema = mcp_json_get (mcp_json_document_get_root (params), "requestedSchema");
  const McpJson *values = filled != NULL ? mcp_json_document_get_root (filled) : NULL;
  const McpJson *fields = mcp_json_get (schema, "properties");

  mcp_json_begin_object (out, "content");
  MCP_JSON_FOREACH (value, values)
    mcp_json_add_member (out, value);

  MCP_JSON_FOREACH (field, fields)
    {
      const McpJson *fallback = mcp_json_get (field, "default");

      if (field->key != NULL && fallback != NULL && mcp_json_get (values, field->key) == NULL)
        mcp_json_add_value (out, field->key, fallback);
    }
  mcp_json_end_object (out);
}

/**
 * mcp_inquiry_accept:
 * @self: an inquiry about a form or a URL
 * @content: (nullable): an object with the values of the form
 *
 * Answers that the user agreed. Fields that @content lacks get their defaults.
 */
void
mcp_inquiry_accept (McpInquiry *self, JsonNode *content)
{
  g_autoptr (GString) answer = NULL;

  g_return_if_fail (MCP_IS_INQUIRY (self));
  g_return_if_fail (is_for_a_person (self));
  g_return_if_fail (content == NULL || JSON_NODE_HOLDS_OBJECT (content));

  answer = g_string_new (NULL);
  mcp_json_begin_object (answer, NULL);
  mcp_json_add_string (answer, "action", "accept");
  if (mcp_question_get_kind (self->question) == MCP_QUESTION_KIND_FORM)
    write_form (self, content, answer);
  mcp_json_end_object (answer);
  settle (self, MCP_INQUIRY_ANSWERED, answer->str);
}

/**
 * mcp_inquiry_decline:
 * @self: an inquiry
 *
 * Answers that the user said no. For sampling and roots, which have no such answer, this is the
 * same as [method@Inquiry.fail].
 */
void
mcp_inquiry_decline (McpInquiry *self)
{
  g_return_if_fail (MCP_IS_INQUIRY (self));

  if (is_for_a_person (self))
    settle (self, MCP_INQUIRY_ANSWERED, "{\"action\":\"decline\"}");
  else
    settle (self, MCP_INQUIRY_FAILED, "the user declined");
}

/**
 * mcp_inquiry_fail:
 * @self: an inquiry
 * @message: why there is no answer
 *
 * Gives up on the question.
 *
 * A server of the handshake era gets an error and decides what becomes of the call. A stateless
 * one cannot be told, so the call fails with %MCP_CLIENT_ERROR_UNANSWERED.
 */
void
mcp_inquiry_fail (McpInquiry *self, const char *message)
{
  g_return_if_fail (MCP_IS_INQUIRY (self));
  g_return_if_fail (message != NULL);

  settle (self, MCP_INQUIRY_FAILED, message);
}
