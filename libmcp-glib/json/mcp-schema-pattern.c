/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GRegex does not tell how much work a match took, but a pattern can carry a limit. So a match is
 * tried under ever higher limits, and each attempt is paid for in advance. */

#include "config.h"

#include "json/mcp-schema-pattern-private.h"

#include "json/mcp-schema-run-private.h"

#define N_ATTEMPTS 11
#define MATCH_LIMIT(attempt) (64u << 2 * (attempt))
#define HEAP_LIMIT_KIB (64 * 1024)
/* From this many bytes on, a text is first tried against the lean form of a pattern. */
#define LONG_TEXT 16384

typedef struct
{
  char *translation;
  GRegex *attempts[N_ATTEMPTS]; /* compiled on demand */
} Form;

struct _McpSchemaPattern
{
  Form full;
  Form lean;
  gsize size;
  gsize reach;
};

static GRegex *
compile (Form *self, guint attempt, GError **error)
{
  /* PCRE does not count what a possessive loop reads, so it must not make any. */
  g_autofree char *limited =
      g_strdup_printf ("(*LIMIT_MATCH=%u)(*LIMIT_HEAP=%u)(*NO_AUTO_POSSESS)%s",
                       MATCH_LIMIT (attempt), HEAP_LIMIT_KIB, self->translation);

  return g_regex_new (limited, G_REGEX_ANCHORED, G_REGEX_MATCH_DEFAULT, error);
}

McpSchemaPattern *
mcp_schema_pattern_new (const char *source, gsize length, GError **error)
{
  McpSchemaPattern *self = g_new0 (McpSchemaPattern, 1);
  g_autoptr (GError) refusal = NULL;

  self->size = length;
  self->full.translation = mcp_schema_translate_pattern (source, length, &self->reach, error);
  if (self->full.translation != NULL &&
      (self->full.attempts[0] = compile (&self->full, 0, &refusal)) != NULL)
    {
      self->lean.translation = mcp_schema_translate_lean_pattern (source, length);
      return self;
    }

  if (refusal != NULL)
    {
      /* The message starts by quoting the translation, which the user has never seen. */
      const char *cause = g_strrstr (refusal->message, ": ");

      g_set_error_literal (error, refusal->domain, refusal->code,
                           cause != NULL ? cause + 2 : refusal->message);
    }

  mcp_schema_pattern_free (self);
  return NULL;
}

static void
form_clear (Form *self)
{
  for (guint i = 0; i < N_ATTEMPTS; i++)
    g_clear_pointer (&self->attempts[i], g_regex_unref);
  g_free (self->translation);
}

void
mcp_schema_pattern_free (McpSchemaPattern *self)
{
  form_clear (&self->full);
  form_clear (&self->lean);
  g_free (self);
}

static GRegex *
get_attempt (Form *self, guint attempt)
{
  GRegex *regex;

  if (g_atomic_pointer_get (&self->attempts[attempt]) == NULL &&
      (regex = compile (self, attempt, NULL)) != NULL &&
      !g_atomic_pointer_compare_and_exchange (&self->attempts[attempt], NULL, regex))
    g_regex_unref (regex);

  return g_atomic_pointer_get (&self->attempts[attempt]);
}

/* Returns whether there is an answer within the limits. */
static gboolean
try_form (McpSchemaPattern *self,
          Form *form,
          McpSchemaRun *run,
          const char *text,
          gsize length,
          gboolean *found)
{
  /* One step of PCRE's can read far ahead in the text, and search a long class. */
  gint64 weight = (gint64) (1 + MIN (self->reach, length) / 64) * (gint64) (1 + self->size / 512);
  guint attempt = 0;

  /* Each attempt reads all of the text, so those that cost less than that save nothing. */
  while (attempt + 1 < N_ATTEMPTS && MATCH_LIMIT (attempt + 1) / 4 * weight <= (gint64) length / 8)
    attempt++;

  for (; attempt < N_ATTEMPTS; attempt++)
    {
      gint64 cost = MATCH_LIMIT (attempt) / 4 * weight + (gint64) length / 8;
      g_autoptr (GError) error = NULL;
      GRegex *regex;

      if (cost > run->work_left || (regex = get_attempt (form, attempt)) == NULL)
        break;

      run->work_left -= cost;
      *found =
          g_regex_match_full (regex, text, (gssize) length, 0, G_REGEX_MATCH_DEFAULT, NULL, &error);
      if (error == NULL)
        return TRUE;
    }

  return FALSE;
}

gboolean
mcp_schema_pattern_match (McpSchemaPattern *self, McpSchemaRun *run, const char *text, gsize length)
{
  gboolean found;

  if (length >= LONG_TEXT && self->lean.translation != NULL &&
      try_form (self, &self->lean, run, text, length, &found) && found)
    return TRUE;
  if (try_form (self, &self->full, run, text, length, &found))
    return found;

  return mcp_schema_give_up (run, "matching it against a pattern passed the work limit");
}
