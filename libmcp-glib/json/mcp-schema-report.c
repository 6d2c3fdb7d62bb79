/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Words each fault so that a model can correct its call: the field, what it must be, what it is. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

#define MAX_FAULTS 5
#define MAX_LISTED 20
#define MAX_ALTERNATIVES 5
#define MAX_QUOTED 160
#define MAX_SUGGESTED 64

typedef struct
{
  McpSchemaReporter reporter; /* first, so that a run leads back to the rest */
  GString *text;
  guint room; /* for more faults */
  gboolean quotes_values;
  gboolean is_alternative;
  const McpJson *culprit;
} Report;

static const char *const type_names[] = {
  [MCP_JSON_NULL] = "null",          [MCP_JSON_BOOLEAN] = "a boolean",
  [MCP_JSON_INTEGER] = "an integer", [MCP_JSON_DOUBLE] = "a number",
  [MCP_JSON_STRING] = "a string",    [MCP_JSON_ARRAY] = "an array",
  [MCP_JSON_OBJECT] = "an object",
};

static void
write_path (GString *path, const McpSchemaPlace *place)
{
  if (place->outer == NULL)
    return;

  write_path (path, place->outer);
  mcp_json_append_path (path, place->value, place->index);
}

/* Starts a fault with the name of its field. */
static GString *
begin_fault (McpSchemaRun *run, const McpSchemaPlace *place, const McpJson *culprit)
{
  Report *report = (Report *) run->report;
  g_autoptr (GString) path = g_string_new (NULL);

  if (report->culprit == NULL)
    report->culprit = culprit;
  else
    g_string_append (report->text, "; ");

  /* Without a report, the run ends at this mismatch. */
  if (--report->room == 0)
    run->report = NULL;

  write_path (path, place);
  if (path->len > 0)
    g_string_append_printf (report->text, "'%s' ", path->str);
  else
    g_string_append (report->text, "the value ");

  return report->text;
}

static void
write_json (GString *out, const McpJson *value)
{
  gsize end = out->len + MAX_QUOTED;

  mcp_json_write (out, value);
  if (out->len <= end)
    return;

  while ((out->str[end] & 0xc0) == 0x80)
    end--;
  g_string_truncate (out, end);
  g_string_append (out, "…");
}

static void
write_actual (GString *out, const McpJson *value, gboolean quote)
{
  g_string_append (out, ", not ");

  if (value->kind >= MCP_JSON_ARRAY || !quote)
    g_string_append (out, type_names[value->kind]);
  else if (value->kind == MCP_JSON_STRING)
    mcp_json_write_excerpt (g_string_append (out, "the string "), value->string, value->length);
  else
    write_json (out, value);
}

static void
write_types (GString *out, guint types)
{
  if (types & MCP_SCHEMA_TYPE (MCP_JSON_DOUBLE))
    types &= ~MCP_SCHEMA_TYPE (MCP_JSON_INTEGER);

  /* Null, the first kind, reads best at the end. */
  for (guint i = 1; types != 0; i++)
    {
      guint kind = i % G_N_ELEMENTS (type_names);

      if (types & MCP_SCHEMA_TYPE (kind))
        {
          types &= ~MCP_SCHEMA_TYPE (kind);
          g_string_append (out, type_names[kind]);
          if (types != 0)
            g_string_append (out, (types & (types - 1)) != 0 ? ", " : " or ");
        }
    }
}

/* Writes what comes before an entry of a list, and tells whether the entry should follow. */
static gboolean
begin_entry (GString *out, guint index, guint length)
{
  if (index == MAX_LISTED)
    g_string_append_printf (out, " and %u more", length - index);
  else if (index > 0 && index < MAX_LISTED)
    g_string_append (out, ", ");

  return index < MAX_LISTED;
}

static void
collect_choices (GPtrArray *choices, const McpSchemaNode *node)
{
  if (node->constant != NULL)
    g_ptr_array_add (choices, (gpointer) node->constant);
  else
    MCP_JSON_FOREACH (choice, node->choices)
      g_ptr_array_add (choices, choice);
}

static void
write_choices (GString *out, const GPtrArray *choices)
{
  g_string_append (out, choices->len == 1  ? "must be "
                        : choices->len > 1 ? "must be one of "
                                           : "must be absent");
  for (guint i = 0; i < choices->len && begin_entry (out, i, choices->len); i++)
    write_json (out, choices->pdata[i]);
}

static void
write_range (GString *out, guint low, guint high, const char *singular, const char *plural)
{
  guint last = high != G_MAXUINT ? high : low;

  if (low == high)
    g_string_append (out, "exactly ");
  else if (high == G_MAXUINT)
    g_string_append (out, "at least ");
  else if (low == 0)
    g_string_append (out, "at most ");
  else
    g_string_append_printf (out, "%u to ", low);

  g_string_append_printf (out, "%u %s", last, last == 1 ? singular : plural);
}

static void
write_size (GString *out,
            guint low,
            guint high,
            guint size,
            const char *singular,
            const char *plural)
{
  write_range (g_string_append (out, "must have "), low, high, singular, plural);
  g_string_append_printf (out, ", not %u", size);
}

/* The Levenshtein distance between two keys, ignoring case. */
static guint
measure_distance (const McpJson *a, const McpJson *b)
{
  guint row[MAX_SUGGESTED + 1];

  if (a->key_length > MAX_SUGGESTED || b->key_length > MAX_SUGGESTED)
    return G_MAXUINT;

  for (guint j = 0; j <= b->key_length; j++)
    row[j] = j;

  for (guint i = 0; i < a->key_length; i++)
    {
      guint diagonal = row[0]++;

      for (guint j = 1; j <= b->key_length; j++)
        {
          guint replaced =
              diagonal + (g_ascii_tolower (a->key[i]) != g_ascii_tolower (b->key[j - 1]));

          diagonal = row[j];
          row[j] = MIN (replaced, MIN (row[j], row[j - 1]) + 1);
        }
    }

  return row[b->key_length];
}

static void
write_unknown (GString *out, const McpJson *member, const McpSchemaNode *object)
{
  guint length = mcp_schema_count (object->properties);
  guint best = MIN (member->key_length, MAX (3, member->key_length / 3 + 1));
  const McpJson *nearest = NULL;

  for (guint i = 0; i < length; i++)
    {
      const McpJson *known = ((McpSchemaNode *) object->properties->pdata[i])->definition;
      guint distance = measure_distance (member, known);

      if (distance < best)
        {
          best = distance;
          nearest = known;
        }
    }

  g_string_append (out, "is not a known property");
  if (nearest != NULL)
    {
      g_string_append_printf (out, " (did you mean '%s'?)", nearest->key);
    }
  else if (length > 0)
    {
      g_string_append (out, " (known: ");
      for (guint i = 0; i < length && begin_entry (out, i, length); i++)
        g_string_append_printf (out, "%s",
                                ((McpSchemaNode *) object->properties->pdata[i])->definition->key);
      g_string_append_c (out, ')');
    }
}

static void
write_wrong_type (GString *out,
                  const McpSchemaRun *run,
                  guint types,
                  const McpJson *value,
                  gboolean quote)
{
  const McpSchemaScope *parent = run->scope->outer;
  const McpSchemaNode *node = run->scope->node;

  if (types != 0)
    {
      write_types (g_string_append (out, "must be "), types);
      write_actual (out, value, quote);
    }
  else if (parent != NULL && (node == parent->node->additional_properties ||
                              node == parent->node->unevaluated_properties))
    {
      write_unknown (out, value, parent->node);
    }
  else
    {
      g_string_append (out, "is not allowed");
    }
}

static const McpSchemaNode *
skip_references (const McpSchemaNode *node)
{
  while (node->ref != NULL && node->uses == MCP_SCHEMA_USES_LOGIC)
    node = node->ref;

  return node;
}

/* Whether a member that tells the branches apart, like "type": "image", rules this one out. */
static gboolean
has_other_tag (McpSchemaRun *run, const McpSchemaNode *branch, const McpJson *value)
{
  if (value->kind != MCP_JSON_OBJECT || !mcp_schema_spend (run, value->length))
    return FALSE;

  MCP_JSON_FOREACH (member, value)
    {
      const McpSchemaNode *property = mcp_schema_find_property (skip_references (branch), member);

      if (property != NULL &&
          (property->constant != NULL ||
           (property->choices != NULL && property->choices->length == 1)) &&
          !mcp_schema_is_choice (run, property, member))
        return TRUE;
    }

  return FALSE;
}

const McpSchemaNode *
mcp_schema_guess_branch (McpSchemaRun *run, const GPtrArray *branches, const McpJson *value)
{
  const McpSchemaNode *typed = NULL, *tagged = NULL;
  guint n_typed = 0, n_tagged = 0;

  for (guint i = 0; i < branches->len; i++)
    {
      const McpSchemaNode *branch = branches->pdata[i];

      if (!mcp_schema_types_allow (branch->possible_types, value))
        continue;

      typed = branch;
      n_typed++;
      if (!has_other_tag (run, branch, value))
        {
          tagged = branch;
          n_tagged++;
        }
    }

  return n_typed == 1 ? typed : n_tagged == 1 ? tagged : NULL;
}

/* Writes the first fault of each branch. */
static void
write_alternatives (GString *out,
                    McpSchemaRun *run,
                    const McpSchemaReporter *reporter,
                    const GPtrArray *branches,
                    const McpSchemaPlace *place,
                    gboolean quote)
{
  McpSchemaReporter *outer = run->report;
  guint listed = 0;

  for (guint i = 0; i < branches->len && listed <= MAX_ALTERNATIVES; i++)
    {
      const McpSchemaNode *branch = branches->pdata[i];
      Report report = { *reporter, out, 1, quote, TRUE };

      if (!mcp_schema_types_allow (branch->possible_types, place->value))
        continue;

      g_string_append (out, listed == 0 ? ": either (" : " or (");
      run->report = &report.reporter;
      if (listed++ < MAX_ALTERNATIVES)
        mcp_schema_evaluate (run, branch, place);
      else
        g_string_append (out, "…");
      g_string_append_c (out, ')');
    }

  run->report = outer;
}

static void
report_no_match (McpSchemaRun *run,
                 const McpSchemaNode *node,
                 const GPtrArray *branches,
                 const McpSchemaPlace *place)
{
  const Report *report = (Report *) run->report;
  const McpSchemaNode *meant = mcp_schema_guess_branch (run, branches, place->value);
  g_autoptr (GPtrArray) choices = g_ptr_array_new ();
  gboolean only_choices = TRUE;
  GString *out;

  if (meant != NULL)
    {
      mcp_schema_evaluate (run, meant, place);
      return;
    }

  for (guint i = 0; i < branches->len && only_choices; i++)
    {
      const McpSchemaNode *branch = skip_references (branches->pdata[i]);
      guint before = choices->len;

      collect_choices (choices, branch);
      only_choices = mcp_schema_spend (run, choices->len - before) && choices->len > before;
    }

  out = begin_fault (run, place, place->value);
  if (only_choices)
    {
      write_choices (out, choices);
      write_actual (out, place->value, report->quotes_values);
    }
  else if (!mcp_schema_types_allow (node->possible_types, place->value))
    {
      write_wrong_type (out, run, node->possible_types, place->value, report->quotes_values);
    }
  else
    {
      g_string_append (out, "matches none of the allowed forms");
      if (!report->is_alternative)
        write_alternatives (out, run, &report->reporter, branches, place, report->quotes_values);
    }
}

static void
write_bound (GString *out,
             const char *relation,
             const McpJson *bound,
             const McpJson *value,
             gboolean quote)
{
  g_string_append_printf (out, "must be %s ", relation);
  write_json (out, bound);
  if (quote)
    write_actual (out, value, quote);
}

static void
report_fault (McpSchemaRun *run,
              McpSchemaFault fault,
              const McpSchemaNode *node,
              const McpSchemaPlace *place)
{
  const McpJson *value = place->value;
  gboolean quote = ((Report *) run->report)->quotes_values;
  g_autoptr (GPtrArray) choices = NULL;
  GString *out;

  if (run->limit != NULL)
    return;

  if (fault == MCP_SCHEMA_FAULT_ANY_OF || fault == MCP_SCHEMA_FAULT_ONE_OF)
    {
      report_no_match (run, node, fault == MCP_SCHEMA_FAULT_ANY_OF ? node->any_of : node->one_of,
                       place);
      return;
    }

  out = begin_fault (run, place, value);

  switch (fault)
    {
    case MCP_SCHEMA_FAULT_TYPE:
      write_wrong_type (out, run, node->types, value, quote);
      break;
    case MCP_SCHEMA_FAULT_CHOICE:
      choices = g_ptr_array_new ();
      collect_choices (choices, node);
      write_choices (out, choices);
      if (quote)
        write_actual (out, value, quote);
      break;
    case MCP_SCHEMA_FAULT_MINIMUM:
      write_bound (out, "at least", node->minimum, value, quote);
      break;
    case MCP_SCHEMA_FAULT_MAXIMUM:
      write_bound (out, "at most", node->maximum, value, quote);
      break;
    case MCP_SCHEMA_FAULT_EXCLUSIVE_MINIMUM:
      write_bound (out, "greater than", node->exclusive_minimum, value, quote);
      break;
    case MCP_SCHEMA_FAULT_EXCLUSIVE_MAXIMUM:
      write_bound (out, "less than", node->exclusive_maximum, value, quote);
      break;
    case MCP_SCHEMA_FAULT_MULTIPLE:
      write_bound (out, "a multiple of", node->multiple_of, value, quote);
      break;
    case MCP_SCHEMA_FAULT_PATTERN:
      write_bound (out, "text that matches", mcp_json_get (node->definition, "pattern"), value,
                   quote);
      break;
    case MCP_SCHEMA_FAULT_LENGTH:
      write_size (out, node->min_length, node->max_length, mcp_schema_count_characters (value),
                  "character", "characters");
      break;
    case MCP_SCHEMA_FAULT_ITEM_COUNT:
      write_size (out, node->min_items, node->max_items, value->length, "item", "items");
      break;
    case MCP_SCHEMA_FAULT_PROPERTY_COUNT:
      write_size (out, node->min_properties, node->max_properties, value->length, "property",
                  "properties");
      break;
    case MCP_SCHEMA_FAULT_CONTAINS:
      write_range (g_string_append (out, "must have "), node->min_contains, node->max_contains,
                   "item that matches ", "items that match ");
      write_json (out, node->contains->definition);
      break;
    case MCP_SCHEMA_FAULT_DUPLICATE:
      g_string_append (out, "repeats an earlier item, but the items must be unique");
      break;
    case MCP_SCHEMA_FAULT_NAME:
      write_json (g_string_append (out, "must have a name that matches "),
                  node->property_names->definition);
      break;
    case MCP_SCHEMA_FAULT_AMBIGUOUS:
      write_json (g_string_append (out, "must match only one, not several, of "),
                  mcp_json_get (node->definition, "oneOf"));
      break;
    case MCP_SCHEMA_FAULT_NEGATED:
      write_json (g_string_append (out, "must not match "), node->negated->definition);
      break;
    case MCP_SCHEMA_FAULT_ANY_OF:
    case MCP_SCHEMA_FAULT_ONE_OF:
      g_assert_not_reached ();
    }
}

static void
report_missing (McpSchemaRun *run,
                const McpSchemaNode *node,
                const McpSchemaPlace *place,
                const McpJson *name,
                const McpJson *dependency)
{
  McpJson member = { .key = name->string, .key_length = name->length };
  const McpSchemaNode *property = mcp_schema_find_property (node, &member);
  GString *out;

  if (run->limit != NULL)
    return;

  out = begin_fault (run, &(McpSchemaPlace){ place, &member }, place->value);
  g_string_append (out, "is required");
  if (dependency != NULL)
    g_string_append_printf (out, " when '%s' is given", dependency->key);

  if (property != NULL && property->possible_types != 0 &&
      property->possible_types != MCP_SCHEMA_TYPE_ANY)
    {
      write_types (g_string_append (out, " ("), property->possible_types);
      g_string_append_c (out, ')');
    }
}

char *
mcp_schema_explain (McpSchemaRun *run,
                    const McpSchemaNode *node,
                    const McpSchemaPlace *place,
                    const McpJson **culprit)
{
  Report report = {
    .reporter = { report_fault, report_missing },
    .text = g_string_new (NULL),
    .room = culprit != NULL ? 1 : MAX_FAULTS,
    /* A file may hold secrets, and its faults go to the log. */
    .quotes_values = culprit == NULL,
  };

  run->report = &report.reporter;
  mcp_schema_evaluate (run, node, place);
  run->report = NULL;

  if (report.culprit == NULL)
    g_string_append (report.text, "the value does not match the schema");
  else if (culprit != NULL)
    *culprit = report.culprit;

  return g_string_free (report.text, FALSE);
}
