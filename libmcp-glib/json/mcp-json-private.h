/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-node.h"
#include "json/mcp-json.h"

#include <string.h>

G_BEGIN_DECLS

#define MCP_JSON_DEFAULT_DEPTH 128
/* No depth limit is higher than this, so code may recurse over any McpJson. */
#define MCP_JSON_MAX_DEPTH 1024
/* A JsonNode costs up to 300 bytes, whatever the length of its text. */
#define MCP_JSON_MAX_VALUES 500000

typedef enum
{
  MCP_JSON_NULL,
  MCP_JSON_BOOLEAN,
  MCP_JSON_INTEGER,
  MCP_JSON_DOUBLE,
  MCP_JSON_STRING,
  MCP_JSON_ARRAY,
  MCP_JSON_OBJECT,
} McpJsonKind;

/* Which numbers become exact numbers (see MCP_JSON_FLAGS_EXACT) when nodes are built. */
typedef enum
{
  MCP_JSON_KEEP_NOTHING,
  MCP_JSON_KEEP_VALUE,    /* those that a node would round: 9223372036854775809 */
  MCP_JSON_KEEP_SPELLING, /* also those that it would write in another way: 1.10 */
} McpJsonKeep;

/* Owns a copy of the text and every McpJson read from it. */
typedef struct _McpJsonDocument McpJsonDocument;
typedef struct _McpJson McpJson;

/* A value that lives as long as its document. Strings and keys are valid UTF-8 and end in NUL. */
struct _McpJson
{
  McpJsonKind kind : 8;
  guint has_nul : 1;       /* the string or the key holds U+0000 */
  guint has_half_pair : 1; /* or half a surrogate pair, which reads as U+FFFD */
  guint is_repeated : 1;   /* the key was given twice */
  guint is_whole : 1; /* an MCP_JSON_DOUBLE without a fraction: 5.0, or an integer beyond 64 bits */
  guint must_be_whole : 1; /* a schema asks for an integer here */
  guint32 length;          /* bytes of a string or of a number's source; children of a container */
  guint32 offset;          /* where the value starts in the text */
  guint32 key_length;
  const char *key; /* NULL unless this is a member of an object */
  /* A number as it was written; so too a string that has no escapes, or half a pair; or NULL. */
  const char *source;
  McpJson *next;
  union
  {
    gboolean boolean;
    gint64 integer;
    double number; /* the nearest, which may be infinite */
    const char *string;
    McpJson *children;
  };
};

/* Reading. A @max_depth of 0 is the default. Of duplicate keys the last value wins. */

MCP_PRIVATE_API
McpJsonDocument *mcp_json_document_parse (const char *text,
                                          gsize length,
                                          McpJsonFlags flags,
                                          guint max_depth,
                                          GError **error);
/* Never fails: what mcp_json_write_node() would write, read back. */
MCP_PRIVATE_API
McpJsonDocument *mcp_json_document_new_from_node (JsonNode *node);
McpJsonDocument *mcp_json_document_ref (McpJsonDocument *self);
MCP_PRIVATE_API
void mcp_json_document_unref (McpJsonDocument *self);
MCP_PRIVATE_API
McpJson *mcp_json_document_get_root (McpJsonDocument *self);
MCP_PRIVATE_API
gboolean mcp_json_document_has_nul (McpJsonDocument *self);
/* About how much memory the document holds. */
gsize mcp_json_document_get_size (McpJsonDocument *self);
/* An empty object that lives as long as the document. */
McpJson *mcp_json_document_new_object (McpJsonDocument *self);
/* Both count from 1, the column in characters. */
MCP_PRIVATE_API
void mcp_json_document_locate (McpJsonDocument *self,
                               const McpJson *value,
                               guint *line,
                               guint *column);
/* Appends a string or number exactly as it came. */
MCP_PRIVATE_API
void mcp_json_document_write_source (McpJsonDocument *self, const McpJson *scalar, GString *out);
/* Appends any value as it came, with spaces for its line breaks. The document is strict JSON, and
 * no schema has changed the value. */
void mcp_json_document_write_verbatim (McpJsonDocument *self, const McpJson *value, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpJsonDocument, mcp_json_document_unref)

/* Appends the top-level "id" of a broken or cut message, if a whole string or number is there. */
MCP_PRIVATE_API
gboolean mcp_json_salvage_id (const char *text, gsize length, GString *out);

/* Looking at values. The inline functions all accept NULL, so that look-ups can be chained. */

/* U+0000 becomes U+FFFD. */
MCP_PRIVATE_API
JsonNode *mcp_json_to_node_full (const McpJson *value, McpJsonKeep keep);
/* The text of an exact number, or NULL for any other node. */
const char *mcp_json_node_get_digits (JsonNode *node);

static inline JsonNode *
mcp_json_to_node (const McpJson *value)
{
  return mcp_json_to_node_full (value, MCP_JSON_KEEP_VALUE);
}

/* What building nodes would change in a value. */
typedef enum
{
  MCP_JSON_FLAW_NUL = 1 << 0,
  MCP_JSON_FLAW_HALF_PAIR = 1 << 1,
  MCP_JSON_FLAW_REPEATED_KEY = 1 << 2,
  MCP_JSON_FLAW_BEYOND_DOUBLE = 1 << 3,  /* 1e999 */
  MCP_JSON_FLAW_BEYOND_INTEGER = 1 << 4, /* 9223372036854775809 */
} McpJsonFlaws;

#define MCP_JSON_FLAWS_OF_TEXT \
  (MCP_JSON_FLAW_NUL | MCP_JSON_FLAW_HALF_PAIR | MCP_JSON_FLAW_REPEATED_KEY)

/* Fails, with the path of the first place, if @value in @document has any of @flaws. */
gboolean mcp_json_refuse_flaws (McpJsonDocument *document,
                                const McpJson *value,
                                McpJsonFlaws flaws,
                                GError **error);
/* The path below @value, such as "files[2].name", of the first string or key with U+0000, or
 * NULL. The path of @value itself is empty. */
char *mcp_json_find_nul (const McpJson *value);

static inline gboolean
mcp_json_is (const McpJson *value, McpJsonKind kind)
{
  return value != NULL && value->kind == kind;
}

static inline McpJson *
mcp_json_first (const McpJson *container)
{
  return container != NULL && container->kind >= MCP_JSON_ARRAY ? container->children : NULL;
}

#define MCP_JSON_FOREACH(child, container) \
  for (McpJson *child = mcp_json_first (container); child != NULL; child = child->next)

static inline McpJson *
mcp_json_get_len (const McpJson *object, const char *key, gsize length)
{
  if (!mcp_json_is (object, MCP_JSON_OBJECT))
    return NULL;

  for (McpJson *member = object->children; member != NULL; member = member->next)
    if (member->key_length == length && memcmp (member->key, key, length) == 0)
      return member;

  return NULL;
}

static inline McpJson *
mcp_json_get (const McpJson *object, const char *key)
{
  return mcp_json_get_len (object, key, strlen (key));
}

/* NULL unless @value is a string without U+0000. */
static inline const char *
mcp_json_as_string (const McpJson *value)
{
  return mcp_json_is (value, MCP_JSON_STRING) && !value->has_nul ? value->string : NULL;
}

static inline const char *
mcp_json_get_string (const McpJson *object, const char *key)
{
  return mcp_json_as_string (mcp_json_get (object, key));
}

static inline gboolean
mcp_json_get_boolean (const McpJson *object, const char *key)
{
  const McpJson *value = mcp_json_get (object, key);

  return mcp_json_is (value, MCP_JSON_BOOLEAN) && value->boolean;
}

static inline gboolean
mcp_json_is_number (const McpJson *value)
{
  return mcp_json_is (value, MCP_JSON_INTEGER) || mcp_json_is (value, MCP_JSON_DOUBLE);
}

static inline double
mcp_json_nearest_double (const McpJson *number)
{
  return number->kind == MCP_JSON_INTEGER ? (double) number->integer : number->number;
}

MCP_PRIVATE_API
gboolean mcp_json_number_to_integer (const McpJson *number, gint64 *integer);

/* Accepts 2.0 as well as 2. */
static inline gboolean
mcp_json_as_integer (const McpJson *value, gint64 *integer)
{
  if (!mcp_json_is (value, MCP_JSON_INTEGER))
    return mcp_json_is (value, MCP_JSON_DOUBLE) && mcp_json_number_to_integer (value, integer);

  *integer = value->integer;
  return TRUE;
}

static inline gboolean
mcp_json_as_double (const McpJson *value, double *number)
{
  if (!mcp_json_is_number (value) || ABS (mcp_json_nearest_double (value)) > G_MAXDOUBLE)
    return FALSE;

  *number = mcp_json_nearest_double (value);
  return TRUE;
}

/* Writing. Each function appends valid JSON on one line, in any locale. Invalid UTF-8 becomes
 * U+FFFD. A NULL value, NaN, infinity, a cycle and what lies past MCP_JSON_MAX_DEPTH become null.
 */

MCP_PRIVATE_API
void mcp_json_write (GString *out, const McpJson *value);
/* Sorts keys and gives each number one spelling, so that equal values have equal text. */
void mcp_json_write_canonical (GString *out, const McpJson *value);
MCP_PRIVATE_API
void mcp_json_write_node (GString *out, JsonNode *node);
/* With its quotes. A NUL within @length is escaped. */
MCP_PRIVATE_API
void mcp_json_write_string (GString *out, const char *text, gssize length);
MCP_PRIVATE_API
void mcp_json_write_integer (GString *out, gint64 integer);
/* The fewest digits that read back as @number: 5.0 is written as 5. */
void mcp_json_write_double (GString *out, double number);

/* GLib inlines g_string_append_len() only from 2.76. */
static inline void
mcp_json_append (GString *out, const char *data, gsize length)
{
  if (G_LIKELY (length < out->allocated_len - out->len))
    {
      char *end = out->str + out->len;

      out->len += length;
      memcpy (end, data, length);
      end[length] = '\0';
    }
  else
    {
      g_string_append_len (out, data, (gssize) length);
    }
}

#define MCP_JSON_APPEND(out, literal) mcp_json_append ((out), "" literal, sizeof (literal) - 1)

G_END_DECLS
