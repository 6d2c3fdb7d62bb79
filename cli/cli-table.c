/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-table.h"

#include <string.h>

#define GAP 2
/* No column is squeezed below this. */
#define MIN_WIDTH 12
/* Without a terminal nothing wraps, and a longer cell just pushes its neighbours along. */
#define MAX_PADDED_WIDTH 48

typedef struct
{
  char *text;
  McpCliStyle style;
} Cell;

struct _McpCliTable
{
  GArray *cells;
  guint n_columns;
};

static void
cell_clear (gpointer data)
{
  g_free (((Cell *) data)->text);
}

McpCliTable *
mcp_cli_table_new (const char *heading, ...)
{
  McpCliTable *self = g_new0 (McpCliTable, 1);
  va_list args;

  self->cells = g_array_new (FALSE, FALSE, sizeof (Cell));
  g_array_set_clear_func (self->cells, cell_clear);

  va_start (args, heading);
  for (; heading != NULL; heading = va_arg (args, const char *))
    mcp_cli_table_add (self, MCP_CLI_STYLE_DIM, heading);
  va_end (args);

  self->n_columns = self->cells->len;
  return self;
}

void
mcp_cli_table_free (McpCliTable *self)
{
  g_array_unref (self->cells);
  g_free (self);
}

void
mcp_cli_table_add (McpCliTable *self, McpCliStyle style, const char *text)
{
  Cell cell = { mcp_cli_escape_line (text != NULL ? text : ""), style };

  g_array_append_val (self->cells, cell);
}

/* Narrows the widest column until all fit. The first holds names, which people copy, so it counts
 * as half as wide. */
static void
squeeze (guint *widths, guint n_columns, guint available)
{
  guint total = GAP * (n_columns - 1);

  for (guint i = 0; i < n_columns; i++)
    {
      widths[i] = MIN (widths[i], available);
      total += widths[i];
    }

  for (; total > available; total--)
    {
      guint widest = 0;
      guint weight = widths[0] / 2;

      for (guint i = 1; i < n_columns; i++)
        if (widths[i] >= weight)
          {
            widest = i;
            weight = widths[i];
          }

      if (weight <= MIN_WIDTH)
        break;
      widths[widest]--;
    }
}

/* Takes from *@rest what fits in @width, by words if it can. */
static char *
take_line (const char **rest, guint width)
{
  const char *start = *rest;
  const char *end = mcp_cli_fit (start, MAX (width, 2));
  const char *space = *end != '\0' ? g_strrstr_len (start, end - start + 1, " ") : NULL;

  if (space != NULL)
    end = space;

  *rest = end + (*end == ' ');
  return g_strndup (start, end - start);
}

static void
print_row (const Cell *cells, const guint *widths, guint n_columns, gboolean wrap)
{
  g_autofree const char **rests = g_new (const char *, n_columns);
  gboolean more = TRUE;

  for (guint i = 0; i < n_columns; i++)
    rests[i] = cells[i].text;

  while (more)
    {
      guint padding = 0;

      more = FALSE;
      for (guint i = 0; i < n_columns; i++)
        {
          g_autofree char *line = take_line (&rests[i], wrap ? widths[i] : G_MAXUINT);

          if (line[0] != '\0')
            {
              mcp_cli_print (stdout, "%*s", (int) padding, "");
              mcp_cli_print_styled (stdout, cells[i].style, "%s", line);
              padding = 0;
            }

          padding += widths[i] - MIN (widths[i], mcp_cli_measure (line)) + GAP;
          more = more || *rests[i] != '\0';
        }

      mcp_cli_print (stdout, "\n");
    }
}

void
mcp_cli_table_print (McpCliTable *self)
{
  g_autofree guint *widths = g_new0 (guint, self->n_columns);
  gboolean wrap = mcp_cli_is_terminal (stdout);

  g_return_if_fail (self->n_columns > 0 && self->cells->len % self->n_columns == 0);

  for (guint i = 0; i < self->cells->len; i++)
    {
      guint width = mcp_cli_measure (g_array_index (self->cells, Cell, i).text);
      guint column = i % self->n_columns;

      widths[column] = MAX (widths[column], wrap ? width : MIN (width, MAX_PADDED_WIDTH));
    }

  if (wrap)
    squeeze (widths, self->n_columns, mcp_cli_get_columns (stdout));

  for (guint i = 0; i < self->cells->len; i += self->n_columns)
    print_row (&g_array_index (self->cells, Cell, i), widths, self->n_columns, wrap);
}
