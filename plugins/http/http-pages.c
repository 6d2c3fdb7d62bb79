/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-pages.h"

/* The newest reply is kept whatever its size. */
#define MAX_KEPT_BYTES (32 << 20)

#define READER_DESCRIPTION                                                                     \
  "Read on in a long reply that was cut. The request is not sent again. Give the values that " \
  "the note after the cut names."

#define READER_SCHEMA                                                                    \
  "{\"type\": \"object\", \"required\": [\"reply\", \"offset\"], \"properties\": {"      \
  "\"reply\": {\"type\": \"string\", \"description\": \"The id of the reply\"},"         \
  "\"offset\": {\"type\": \"integer\", \"minimum\": 0, \"description\": \"In bytes\"}}," \
  "\"additionalProperties\": false}"

typedef struct
{
  char *id;
  char *caller;
  GBytes *text;
} Reply;

struct _HttpPages
{
  gsize page_bytes;

  GMutex lock;
  GQueue replies; /* the one that was read last comes first */
  gsize kept_bytes;
};

static void
reply_free (gpointer data)
{
  Reply *reply = data;

  g_bytes_unref (reply->text);
  g_free (reply->caller);
  g_free (reply->id);
  g_free (reply);
}

HttpPages *
http_pages_new (gsize page_bytes)
{
  HttpPages *self = g_new0 (HttpPages, 1);

  self->page_bytes = page_bytes;
  g_mutex_init (&self->lock);
  return self;
}

void
http_pages_free (HttpPages *self)
{
  g_queue_clear_full (&self->replies, reply_free);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
keep (HttpPages *self, const char *id, const char *caller, GBytes *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Reply reply = { g_strdup (id), g_strdup (caller), g_bytes_ref (text) };

  self->kept_bytes += g_bytes_get_size (text);
  while (self->kept_bytes > MAX_KEPT_BYTES && self->replies.length > 0)
    {
      Reply *oldest = g_queue_pop_tail (&self->replies);

      self->kept_bytes -= g_bytes_get_size (oldest->text);
      reply_free (oldest);
    }

  g_queue_push_head (&self->replies, g_memdup2 (&reply, sizeof reply));
}

static GBytes *
look_up (HttpPages *self, const char *id, const char *caller)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (GList *l = self->replies.head; l != NULL; l = l->next)
    {
      Reply *reply = l->data;

      if (g_str_equal (reply->id, id) && g_strcmp0 (reply->caller, caller) == 0)
        {
          g_queue_unlink (&self->replies, l);
          g_queue_push_head_link (&self->replies, l);
          return g_bytes_ref (reply->text);
        }
    }

  return NULL;
}

static gsize
find_start_of_character (const char *text, gsize offset)
{
  while (offset > 0 && (text[offset] & 0xc0) == 0x80)
    offset--;

  return offset;
}

/* A page that ends inside a number or a word would show another value. */
static gsize
find_end_of_page (const char *text, gsize limit)
{
  static const char *const breaks[] = { "\n", "},", ",", " " };
  gsize earliest = limit - limit / 8;

  for (gsize i = 0; i < G_N_ELEMENTS (breaks); i++)
    {
      const char *found = g_strrstr_len (text + earliest, limit - earliest, breaks[i]);

      if (found != NULL)
        return found - text + strlen (breaks[i]);
    }

  return find_start_of_character (text, limit);
}

static void
add_page (HttpPages *self,
          GBytes *bytes,
          gsize start,
          const char *id,
          const char *reader,
          McpResult *result)
{
  gsize size;
  const char *text = g_bytes_get_data (bytes, &size);
  gsize end = size - start > self->page_bytes
                  ? start + find_end_of_page (text + start, self->page_bytes)
                  : size;
  g_autofree char *page = g_strndup (text + start, end - start);
  g_autoptr (GString) note = g_string_new (NULL);
  g_autoptr (JsonObject) position = json_object_new ();
  g_autoptr (JsonNode) meta = NULL;

  g_string_printf (note,
                   "%s: these are bytes %" G_GSIZE_FORMAT " to %" G_GSIZE_FORMAT
                   " of %" G_GSIZE_FORMAT ".",
                   end < size ? "The reply is cut" : "The end of the reply", start, end, size);
  json_object_set_int_member (position, "size", size);

  if (end < size && reader != NULL)
    {
      g_string_append_printf (note,
                              " To read on without repeating the request, call %s with "
                              "{\"reply\": \"%s\", \"offset\": %" G_GSIZE_FORMAT "}.",
                              reader, id, end);
      json_object_set_string_member (position, "tool", reader);
      json_object_set_string_member (position, "reply", id);
      json_object_set_int_member (position, "offset", end);
    }

  meta = json_node_init_object (json_node_alloc (), position);
  mcp_result_add_text (result, page);
  mcp_result_add_text (result, note->str);
  mcp_result_set_meta_member (result, "mcp-glib/page", meta);
}

void
http_pages_add_first (HttpPages *self,
                      GBytes *text,
                      const char *caller,
                      const char *reader,
                      McpResult *result)
{
  g_autofree char *id = mcp_random_token ();

  if (reader != NULL)
    keep (self, id, caller, text);
  add_page (self, text, 0, id, reader, result);
}

McpTool *
http_pages_new_reader (const char *name)
{
  McpTool *tool = mcp_tool_new (name, READER_DESCRIPTION, READER_SCHEMA);

  mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD);
  return tool;
}

gboolean
http_pages_answer (HttpPages *self, McpRequest *request, GError **error)
{
  const char *id = mcp_request_get_string (request, "reply");
  guint64 offset = mcp_request_get_int (request, "offset", G_MAXINT64);
  g_autoptr (GBytes) text = look_up (self, id, mcp_request_get_caller (request));
  g_autoptr (McpResult) result = mcp_result_new ();

  if (text == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                           "There is no such reply. Only the latest ones are kept, and none after "
                           "a restart; make the request again if that is safe.");
      return FALSE;
    }
  if (offset >= g_bytes_get_size (text))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The offset is past the end of the reply, which has %" G_GSIZE_FORMAT " bytes.",
                   g_bytes_get_size (text));
      return FALSE;
    }

  add_page (self, text, find_start_of_character (g_bytes_get_data (text, NULL), offset), id,
            mcp_request_get_name (request), result);
  mcp_request_return_result (request, result);
  return TRUE;
}
