/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Coercion, defaults and the spelling of integers.
 *
 * Each is a pass of its own, which only proposes changes: the evaluator has the last word, and a
 * journal takes back whatever it does not accept. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

typedef enum
{
  PASS_COERCE,
  /* Also keeps what brings a value closer to a branch, so that only real faults are reported. */
  PASS_COERCE_FOR_REPORT,
  PASS_FILL_DEFAULTS,
  PASS_PLAIN_INTEGERS,
} Pass;

/* An entry of the journal. Swapping @target and @other undoes it, and doing so again redoes it. */
typedef struct _Change
{
  struct _Change *next;
  McpJson *target;
  McpJson other;
} Change;

/* A default that is being filled in. */
typedef struct _Expansion
{
  const struct _Expansion *outer;
  const McpJson *default_value;
} Expansion;

typedef struct
{
  McpSchemaRun run; /* first, so that a visit can get back to the rest */
  McpJsonDocument *document;
  guint max_values;
  Pass pass;
  Change *journal; /* newest first */
  const Expansion *expanding;
} Adapter;

static gboolean adapt (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place);

static gboolean
is_coercing (const Adapter *self)
{
  return self->pass == PASS_COERCE || self->pass == PASS_COERCE_FOR_REPORT;
}

static void
remember (Adapter *self, McpJson *target)
{
  Change *change = mcp_json_document_alloc (self->document, sizeof *change);

  *change = (Change){ self->journal, target, *target };
  self->journal = change;

  if (self->document->n_values > self->max_values)
    mcp_schema_give_up (&self->run, "conversions and defaults passed the limit on values");
}

/* Swaps each change of @from, up to @stop, and moves it to @to. Returns how many there were. */
static guint
replay (Change **from, const Change *stop, Change **to)
{
  guint count = 0;

  for (; *from != stop; count++)
    {
      Change *change = *from;
      McpJson current = *change->target;

      *change->target = change->other;
      change->other = current;

      *from = change->next;
      change->next = *to;
      *to = change;
    }

  return count;
}

static void
undo_all (Adapter *self)
{
  Change *undone = NULL;

  replay (&self->journal, NULL, &undone);
}

static void
convert_string (Adapter *self, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  g_autoptr (McpJsonDocument) parsed = NULL;
  McpJson *value = place->value;
  McpJson *converted;
  guint depth_left = MCP_JSON_DEFAULT_DEPTH;

  if (mcp_schema_types_allow (node->possible_types, value) ||
      !mcp_schema_spend (&self->run, 8 + value->length / 2))
    return;

  for (const McpSchemaPlace *outer = place->outer; outer != NULL && depth_left > 1;
       outer = outer->outer)
    depth_left--;

  parsed =
      mcp_json_document_parse (value->string, value->length, MCP_JSON_FLAGS_NONE, depth_left, NULL);
  if (parsed == NULL || (parsed->flaws & MCP_JSON_FLAWS_OF_TEXT) ||
      !mcp_schema_types_allow (node->possible_types, &parsed->root))
    return;

  converted = mcp_json_document_copy (self->document, &parsed->root, value->offset);
  remember (self, value);
  mcp_json_replace (value, converted);
}

static gboolean
is_required (McpSchemaRun *run, const McpSchemaNode *node, const McpJson *member)
{
  MCP_JSON_FOREACH (name, node->required)
    if (mcp_schema_spend (run, 1 + name->length / 64) && name->length == member->key_length &&
        memcmp (name->string, member->key, name->length) == 0)
      return TRUE;

  return FALSE;
}

/* Models send null for an optional property that they have no use for. */
static void
remove_nulls (Adapter *self, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  McpJson *object = place->value;
  McpJson *previous = NULL;

  for (McpJson *member = object->children; member != NULL && mcp_schema_spend (&self->run, 1);
       member = member->next)
    {
      const McpSchemaNode *property =
          member->kind == MCP_JSON_NULL ? mcp_schema_find_property (node, member) : NULL;

      if (property == NULL || is_required (&self->run, node, member) ||
          mcp_schema_test (&self->run, property, &(McpSchemaPlace){ place, member }))
        {
          previous = member;
          continue;
        }

      remember (self, object);
      object->length--;
      if (previous != NULL)
        remember (self, previous);
      *(previous != NULL ? &previous->next : &object->children) = member->next;
    }
}

static void
spell_integer (Adapter *self, const McpSchemaNode *node, McpJson *number)
{
  g_autoptr (GString) digits = NULL;

  if (!number->is_whole || (node->possible_types & MCP_SCHEMA_TYPE (MCP_JSON_DOUBLE)))
    return;

  remember (self, number);
  number->must_be_whole = TRUE;

  digits = g_string_new (NULL);
  if (!mcp_json_number_write_plain (digits, number) ||
      !mcp_schema_spend (&self->run, 8 + digits->len))
    return;

  number->source = mcp_json_document_copy_text (self->document, digits->str, digits->len);
  number->length = (guint32) digits->len;
  if (mcp_json_number_to_integer (number, &number->integer))
    number->kind = MCP_JSON_INTEGER;
}

static gboolean
is_expanding (const Adapter *self, const McpJson *default_value)
{
  for (const Expansion *expansion = self->expanding; expansion != NULL;
       expansion = expansion->outer)
    if (expansion->default_value == default_value)
      return TRUE;

  return FALSE;
}

static void
add_default (Adapter *self, const McpSchemaNode *property, const McpSchemaPlace *place)
{
  McpJson *object = place->value;
  const McpJson *name = property->definition;
  Expansion expansion = { self->expanding, property->default_value };
  gsize allocated = self->document->block_bytes;
  McpJson *last = object->children;
  McpJson *member;

  /* Generators often write "default": null for a property that cannot be null. */
  if (self->run.limit != NULL || is_expanding (self, property->default_value) ||
      !mcp_schema_test (&self->run, property,
                        &(McpSchemaPlace){ place, (McpJson *) property->default_value }))
    return;

  member = mcp_json_document_copy (self->document, property->default_value, object->offset);
  member->key = mcp_json_document_copy_text (self->document, name->key, name->key_length);
  member->key_length = name->key_length;
  member->has_nul |= name->has_nul;
  self->document->flaws |= member->has_nul ? MCP_JSON_FLAW_NUL : 0;
  mcp_schema_spend (&self->run, (self->document->block_bytes - allocated) / 8);

  while (last != NULL && last->next != NULL)
    last = last->next;

  remember (self, object);
  object->length++;
  if (last != NULL)
    remember (self, last);
  *(last != NULL ? &last->next : &object->children) = member;

  /* A default of {} takes the defaults of its own properties. */
  self->expanding = &expansion;
  adapt (&self->run, property, &(McpSchemaPlace){ place, member });
  self->expanding = expansion.outer;
}

static void
add_defaults (Adapter *self, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  for (guint i = 0; i < mcp_schema_count (node->properties) && mcp_schema_spend (&self->run, 1);
       i++)
    {
      const McpSchemaNode *property = node->properties->pdata[i];
      const McpJson *name = property->definition;

      if (property->default_value != NULL &&
          mcp_schema_find_member (&self->run, place->value, name->key, name->key_length) == NULL)
        add_default (self, property, place);
    }
}

/* The first branch that matches, or NULL if none does or, for oneOf, more than one. */
static const McpSchemaNode *
find_match (McpSchemaRun *run,
            const GPtrArray *branches,
            gboolean exclusive,
            const McpSchemaPlace *place)
{
  const McpSchemaNode *match = NULL;

  for (guint i = 0; i < branches->len && (exclusive || match == NULL) && run->limit == NULL; i++)
    if (mcp_schema_test (run, branches->pdata[i], place))
      {
        if (match != NULL)
          return NULL;
        match = branches->pdata[i];
      }

  return match;
}

/* Makes the value fit the branch that needs the fewest conversions, if any can be made to fit. */
static void
coerce_to_branch (Adapter *self,
                  const GPtrArray *branches,
                  gboolean exclusive,
                  const McpSchemaPlace *place)
{
  Change *before = self->journal;
  Change *best = NULL;
  guint fewest = G_MAXUINT;

  for (guint i = 0; i < branches->len && fewest > 1 && self->run.limit == NULL; i++)
    {
      Change *undone = NULL;
      gboolean fits;
      guint count;

      adapt (&self->run, branches->pdata[i], place);
      fits = self->journal != before && mcp_schema_test (&self->run, branches->pdata[i], place) &&
             (!exclusive || find_match (&self->run, branches, TRUE, place) != NULL);

      count = replay (&self->journal, before, &undone);
      if (fits && count < fewest)
        {
          best = undone;
          fewest = count;
        }
    }

  replay (&best, NULL, &self->journal);
}

static void
adapt_to_branches (Adapter *self,
                   const GPtrArray *branches,
                   gboolean exclusive,
                   const McpSchemaPlace *place)
{
  const McpSchemaNode *branch = find_match (&self->run, branches, exclusive, place);

  if (branch == NULL && self->pass == PASS_COERCE_FOR_REPORT)
    branch = mcp_schema_guess_branch (&self->run, branches, place->value);

  if (branch != NULL)
    adapt (&self->run, branch, place);
  else if (is_coercing (self))
    coerce_to_branch (self, branches, exclusive, place);
}

/* "if", "not" and "contains" only ask questions, so they never change anything. */
static void
adapt_to_logic (Adapter *self, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  McpSchemaRun *run = &self->run;

  adapt (run, node->ref, place);
  adapt (run, mcp_schema_follow_dynamic_ref (run, node), place);

  for (guint i = 0; i < mcp_schema_count (node->all_of); i++)
    adapt (run, node->all_of->pdata[i], place);

  if (node->any_of != NULL)
    adapt_to_branches (self, node->any_of, FALSE, place);
  if (node->one_of != NULL)
    adapt_to_branches (self, node->one_of, TRUE, place);
  if (node->condition != NULL)
    adapt (run, mcp_schema_test (run, node->condition, place) ? node->then : node->otherwise,
           place);

  for (guint i = 0;
       i < mcp_schema_count (node->dependent_schemas) && place->value->kind == MCP_JSON_OBJECT; i++)
    {
      const McpSchemaNode *dependent = node->dependent_schemas->pdata[i];

      if (mcp_schema_find_member (run, place->value, dependent->definition->key,
                                  dependent->definition->key_length) != NULL)
        adapt (run, dependent, place);
    }
}

static void
adapt_unevaluated (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  const McpSchemaNode *rest = mcp_schema_get_unevaluated (node, place->value);
  McpSchemaPlace inner = { place, mcp_json_first (place->value) };
  g_autofree guint8 *seen = NULL;

  if (rest == NULL || rest->types == 0 || inner.value == NULL)
    return;

  seen = g_malloc0 (place->value->length);
  if (!mcp_schema_evaluate_keywords (run, node, place, seen))
    return;

  for (; inner.value != NULL; inner.value = inner.value->next, inner.index++)
    if (!seen[inner.index])
      adapt (run, rest, &inner);
}

static gboolean
can_change (const Adapter *self, const McpJson *value)
{
  if (value->kind == MCP_JSON_STRING)
    return is_coercing (self);
  if (value->kind == MCP_JSON_DOUBLE)
    return self->pass == PASS_PLAIN_INTEGERS && value->is_whole && !value->must_be_whole;

  return value->kind >= MCP_JSON_ARRAY;
}

/* An McpSchemaVisit that stops the walk only at a limit. @node may be NULL. */
static gboolean
adapt (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  Adapter *self = (Adapter *) run;
  McpJson *value = place->value;
  McpSchemaScope scope;

  if (node == NULL || !can_change (self, value))
    return mcp_schema_spend (run, 1);
  if (is_coercing (self) && mcp_schema_test (run, node, place))
    return TRUE;
  if (!mcp_schema_enter (run, &scope, node))
    return FALSE;

  if (value->kind == MCP_JSON_STRING)
    convert_string (self, node, place);
  if (value->kind == MCP_JSON_OBJECT && is_coercing (self))
    remove_nulls (self, node, place);
  if (value->kind == MCP_JSON_DOUBLE && self->pass == PASS_PLAIN_INTEGERS)
    spell_integer (self, node, value);

  if (node->uses & (MCP_SCHEMA_USES_ARRAY | MCP_SCHEMA_USES_OBJECT))
    mcp_schema_visit_children (run, node, place, NULL, adapt);
  if (self->pass == PASS_FILL_DEFAULTS && value->kind == MCP_JSON_OBJECT)
    add_defaults (self, node, place);
  if (node->uses & MCP_SCHEMA_USES_LOGIC)
    adapt_to_logic (self, node, place);
  adapt_unevaluated (run, node, place);

  run->scope = scope.outer;
  return TRUE;
}

/* Tells whether the pass changed the value into a valid one. If not, nothing has changed. */
static gboolean
run_pass (Adapter *self, Pass pass, const McpSchemaNode *root, const McpSchemaPlace *place)
{
  Change *before = self->journal;
  Change *undone = NULL;

  self->pass = pass;
  adapt (&self->run, root, place);

  if (self->journal != before && mcp_schema_test (&self->run, root, place) &&
      self->run.limit == NULL)
    return TRUE;

  replay (&self->journal, before, &undone);
  return FALSE;
}

char *
mcp_schema_adapt (McpSchemaRun *run,
                  const McpSchemaGraph *schema,
                  McpJsonDocument *document,
                  const McpSchemaPlace *place,
                  McpSchemaFlags flags,
                  gboolean valid,
                  const McpJson **culprit)
{
  Adapter self = { *run, document, document->n_values + MCP_JSON_MAX_VALUES };
  char *faults = NULL;

  if (!valid && (flags & MCP_SCHEMA_FLAGS_COERCE))
    valid = run_pass (&self, PASS_COERCE, schema->root, place);

  if (valid && (flags & MCP_SCHEMA_FLAGS_FILL_DEFAULTS) && schema->has_defaults)
    run_pass (&self, PASS_FILL_DEFAULTS, schema->root, place);

  if (valid && (flags & MCP_SCHEMA_FLAGS_PLAIN_INTEGERS) && document->has_whole_double)
    run_pass (&self, PASS_PLAIN_INTEGERS, schema->root, place);

  /* A limit that is reached from here on only makes the explanation shorter. */
  run->limit = self.run.limit;

  if (!valid && run->limit == NULL)
    {
      self.run.work_left = run->work_left;
      self.max_values = document->n_values + MCP_JSON_MAX_VALUES;
      self.pass = PASS_COERCE_FOR_REPORT;
      if (flags & MCP_SCHEMA_FLAGS_COERCE)
        adapt (&self.run, schema->root, place);
      faults = mcp_schema_explain (run, schema->root, place, culprit);

      if ((flags & MCP_SCHEMA_FLAGS_QUICK) && (run->limit = run->limit ?: self.run.limit) != NULL)
        g_clear_pointer (&faults, g_free);
      else
        run->limit = NULL;
    }

  if (!valid || run->limit != NULL)
    undo_all (&self);

  return faults;
}
