/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* References to earlier results in the arguments of a step: ${STEP.path[0].to.value} */

#include "client/chain/mcp-chain-references-private.h"

#include "client/chain/mcp-chain-report-private.h"
#include "runtime/mcp-error.h"

typedef struct
{
  GPtrArray *steps;
  guint visible;          /* how many of them can be named */
  McpChainReport *report; /* NULL when only checking */
} Scope;

static gboolean
find_step (const Scope *scope, const char *name, guint *index)
{
  guint64 number;

  for (*index = 0; *index < scope->visible; (*index)++)
    if (g_strcmp0 (((McpChainStep *) scope->steps->pdata[*index])->id, name) == 0)
      return TRUE;

  if (scope->visible == 0 ||
      !g_ascii_string_to_unsigned (name, 10, 1, scope->visible, &number, NULL))
    return FALSE;

  *index = number - 1;
  return TRUE;
}

static JsonNode *
descend (JsonNode *node, const char *key)
{
  guint64 index;

  if (JSON_NODE_HOLDS_OBJECT (node))
    return json_object_get_member (json_node_get_object (node), key);

  if (JSON_NODE_HOLDS_ARRAY (node) &&
      g_ascii_string_to_unsigned (key, 10, 0, G_MAXUINT, &index, NULL) &&
      index < json_array_get_length (json_node_get_array (node)))
    return json_array_get_element (json_node_get_array (node), index);

  return NULL;
}

static JsonNode *
resolve (const Scope *scope, const char *reference, GError **error)
{
  g_auto (GStrv) path = g_strsplit_set (reference, ".[]", -1);
  g_autoptr (JsonNode) root = NULL;
  McpResult *result;
  JsonNode *node;
  guint index;

  if (path[0] == NULL || !find_step (scope, path[0], &index))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "${%s} names no earlier step (write $${ for a literal ${)", reference);
      return NULL;
    }
  if (scope->report == NULL)
    return json_node_new (JSON_NODE_NULL);

  result = mcp_chain_report_get_result (scope->report, index + 1);
  if (g_strcmp0 (path[1], "text") == 0 && path[2] == NULL)
    {
      g_autofree char *text = mcp_result_dup_text (result);

      return json_node_init_string (json_node_alloc (), text != NULL ? text : "");
    }

  node = root = mcp_result_to_json (result);
  for (guint i = 1; path[i] != NULL && node != NULL; i++)
    if (path[i][0] != '\0')
      node = descend (node, path[i]);

  if (node == NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "The result of step %u has nothing at ${%s}", index + 1, reference);
  return node != NULL ? json_node_copy (node) : NULL;
}

/* A string that is one reference takes the type of the value; within other text it is text. */
static JsonNode *
expand_string (const Scope *scope, const char *template, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const char *p = template; *p != '\0';)
    {
      const char *end = p[0] == '$' && p[1] == '{' ? strchr (p, '}') : NULL;
      g_autofree char *reference = NULL;
      g_autoptr (JsonNode) value = NULL;

      if (end == NULL)
        {
          gboolean escape = strncmp (p, "$${", 3) == 0;

          g_string_append_len (text, p + escape, 1 + escape);
          p += escape ? 3 : 1;
          continue;
        }

      reference = g_strndup (p + 2, end - p - 2);
      value = resolve (scope, reference, error);
      if (value == NULL || (p == template && end[1] == '\0'))
        return g_steal_pointer (&value);

      if (json_node_get_value_type (value) == G_TYPE_STRING)
        g_string_append (text, json_node_get_string (value));
      else
        mcp_json_write_node (text, value);
      p = end + 1;
    }

  return json_node_init_string (json_node_alloc (), text->str);
}

static JsonNode *
expand (const Scope *scope, const McpJson *value, GError **error)
{
  g_autoptr (JsonNode) container = NULL;

  if (mcp_json_as_string (value) != NULL)
    return expand_string (scope, value->string, error);
  if (mcp_json_first (value) == NULL)
    return mcp_json_to_node (value);

  container = json_node_new (value->kind == MCP_JSON_OBJECT ? JSON_NODE_OBJECT : JSON_NODE_ARRAY);
  if (value->kind == MCP_JSON_OBJECT)
    json_node_take_object (container, json_object_new ());
  else
    json_node_take_array (container, json_array_new ());

  MCP_JSON_FOREACH (child, value)
    {
      JsonNode *node = expand (scope, child, error);

      if (node == NULL)
        return NULL;
      if (value->kind == MCP_JSON_OBJECT)
        json_object_set_member (json_node_get_object (container), child->key, node);
      else
        json_array_add_element (json_node_get_array (container), node);
    }

  return g_steal_pointer (&container);
}

gboolean
mcp_chain_check_references (GPtrArray *steps, guint index, gboolean compensation, GError **error)
{
  const McpChainStep *step = steps->pdata[index];
  const McpChainAction *action = compensation ? &step->compensation : &step->action;
  Scope scope = { steps, compensation ? index + 1 : index };
  g_autoptr (JsonNode) expanded = NULL;

  if (action->tool == NULL)
    return TRUE;

  expanded = expand (&scope, mcp_json_document_get_root (action->arguments), error);
  return expanded != NULL;
}

JsonNode *
mcp_chain_expand (const McpChainAction *action, McpChainReport *report, GError **error)
{
  Scope scope = { mcp_chain_report_get_steps (report), mcp_chain_report_get_n_completed (report),
                  report };

  return expand (&scope, mcp_json_document_get_root (action->arguments), error);
}
