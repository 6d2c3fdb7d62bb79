/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Media players, through MPRIS. */

#include "config.h"

#include "desktop-module.h"

#define PREFIX "org.mpris.MediaPlayer2."
#define PATH "/org/mpris/MediaPlayer2"
#define PLAYER "org.mpris.MediaPlayer2.Player"

typedef struct
{
  const char *key;
  const char *source;
  gboolean is_time; /* in microseconds */
} Field;

static const Field status_fields[] = {
  { "status", "PlaybackStatus" },
  { "volume", "Volume" },
  { "position_seconds", "Position", TRUE },
  { NULL },
};

static const Field track_fields[] = {
  { "title", "xesam:title" },
  { "artists", "xesam:artist" },
  { "album", "xesam:album" },
  { "length_seconds", "mpris:length", TRUE },
  { NULL },
};

static GVariant *
build_seek (double seconds)
{
  return g_variant_new ("(x)", (gint64) (seconds * G_USEC_PER_SEC));
}

static GVariant *
build_volume (double volume)
{
  return g_variant_new ("(ssv)", PLAYER, "Volume", g_variant_new_double (volume));
}

typedef struct
{
  const char *name;
  const char *interface;
  const char *method;
  const char *argument;
  GVariant *(*build) (double argument);
} Action;

static const Action actions[] = {
  { "play", PLAYER, "Play" },
  { "pause", PLAYER, "Pause" },
  { "stop", PLAYER, "Stop" },
  { "next", PLAYER, "Next" },
  { "previous", PLAYER, "Previous" },
  { "seek", PLAYER, "Seek", "seconds", build_seek },
  { "set_volume", BUS_PROPERTIES, "Set", "volume", build_volume },
};

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Their bus names. */
static GPtrArray *
find_players (McpRequest *request, GError **error)
{
  static const DesktopPeer daemon = { "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                      "org.freedesktop.DBus" };
  g_autoptr (GVariant) reply = desktop_call (request, &daemon, "ListNames", NULL, "(as)", error);
  g_autofree const char **names = NULL;
  GPtrArray *players;

  if (reply == NULL)
    return NULL;

  players = g_ptr_array_new_with_free_func (g_free);
  g_variant_get (reply, "(^a&s)", &names);
  for (gsize i = 0; names[i] != NULL; i++)
    if (g_str_has_prefix (names[i], PREFIX))
      g_ptr_array_add (players, g_strdup (names[i]));

  g_ptr_array_sort (players, compare_names);
  return players;
}

static void
copy_fields (JsonObject *entry, GVariant *dictionary, const Field *fields)
{
  for (const Field *field = fields; dictionary != NULL && field->key != NULL; field++)
    {
      g_autoptr (GVariant) value = g_variant_lookup_value (dictionary, field->source, NULL);
      g_autoptr (JsonNode) json = value != NULL ? mcp_variant_to_json (value) : NULL;

      /* Players disagree on the type of a time; what is no number reads as 0. */
      if (json != NULL && !field->is_time)
        json_object_set_member (entry, field->key, g_steal_pointer (&json));
      else if (json != NULL && JSON_NODE_HOLDS_VALUE (json))
        json_object_set_double_member (entry, field->key,
                                       json_node_get_double (json) / G_USEC_PER_SEC);
    }
}

static void
on_properties (DesktopRound *round, const DesktopPeer *peer, GVariant *reply, JsonObject *entry)
{
  g_autoptr (GVariant) properties = g_variant_get_child_value (reply, 0);
  g_autoptr (GVariant) track =
      g_variant_lookup_value (properties, "Metadata", G_VARIANT_TYPE_VARDICT);

  copy_fields (entry, properties, status_fields);
  copy_fields (entry, track, track_fields);
}

static gboolean
list_media_players (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (GPtrArray) players = find_players (request, error);
  DesktopRound *round = players != NULL ? desktop_round_new (user_data, request, error) : NULL;
  JsonArray *entries;

  if (round == NULL)
    return FALSE;

  entries = json_array_new ();
  for (guint i = 0; i < players->len; i++)
    {
      DesktopPeer peer = { g_ptr_array_index (players, i), PATH, BUS_PROPERTIES,
                           G_DBUS_CALL_FLAGS_NO_AUTO_START };
      JsonObject *entry = json_object_new ();

      json_object_set_string_member (entry, "player", peer.name + strlen (PREFIX));
      json_array_add_object_element (entries, entry);
      desktop_round_call (round, &peer, "GetAll", g_variant_new ("(s)", PLAYER), "(a{sv})",
                          on_properties, entry);
    }

  desktop_round_finish (round);
  desktop_return_list (request, "players", entries);
  return TRUE;
}

static char *
choose_player (McpRequest *request, GError **error)
{
  const char *wanted = mcp_request_get_string (request, "player");
  g_autoptr (GPtrArray) players = find_players (request, error);
  g_autoptr (GString) running = g_string_new (NULL);

  if (players == NULL)
    return NULL;

  for (guint i = 0; i < players->len; i++)
    {
      const char *name = g_ptr_array_index (players, i);

      if (wanted != NULL ? g_str_equal (wanted, name + strlen (PREFIX)) : players->len == 1)
        return g_strdup (name);
      g_string_append_printf (running, "%s%s", i > 0 ? ", " : "", name + strlen (PREFIX));
    }

  if (players->len == 0)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "No media player is running");
  else
    g_set_error (error, MCP_ERROR,
                 wanted != NULL ? MCP_ERROR_NOT_FOUND : MCP_ERROR_INVALID_ARGUMENTS,
                 "'player' must be one that is running: %s", running->str);
  return NULL;
}

static gboolean
control_media_player (McpRequest *request, gpointer user_data, GError **error)
{
  const Action *action = actions;
  g_autofree char *name = NULL;
  g_autoptr (GVariant) reply = NULL;
  GVariant *parameters = NULL;

  /* The schema allows no other. */
  while (!g_str_equal (action->name, mcp_request_get_string (request, "action")))
    action++;

  if (action->argument != NULL && !mcp_request_has_argument (request, action->argument))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "%s needs '%s'", action->name,
                   action->argument);
      return FALSE;
    }

  name = choose_player (request, error);
  if (name == NULL)
    return FALSE;

  if (action->argument != NULL)
    parameters = action->build (mcp_request_get_double (request, action->argument, 0));
  reply = desktop_call (
      request, &(DesktopPeer){ name, PATH, action->interface, G_DBUS_CALL_FLAGS_NO_AUTO_START },
      action->method, parameters, NULL, error);
  if (reply == NULL)
    return FALSE;

  mcp_request_return_text (request, "The player accepted the command");
  return TRUE;
}

gboolean
desktop_add_media (Desktop *self, GError **error)
{
  static const DesktopTool tools[] = {
    {
        "list_media_players",
        "Lists the running media players and what they play.",
        "{'type': 'object', 'additionalProperties': false, 'properties': {}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        list_media_players,
    },
    {
        "control_media_player",
        "Controls a running media player.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['action'], 'properties': {"
        "  'action': {'type': 'string',"
        "             'enum': ['play', 'pause', 'stop', 'next', 'previous', 'seek', 'set_volume']},"
        "  'player': {'type': 'string', 'description': 'Needed if several are running'},"
        "  'seconds': {'type': 'number', 'minimum': -1000000, 'maximum': 1000000,"
        "              'description': 'For seek: how far to move; negative goes back'},"
        "  'volume': {'type': 'number', 'minimum': 0, 'maximum': 1,"
        "             'description': 'For set_volume'}}}",
        MCP_TOOL_HINTS_NON_DESTRUCTIVE | MCP_TOOL_HINTS_CLOSED_WORLD,
        control_media_player,
    },
  };

  return desktop_add_tool (self, &tools[0], error) && desktop_add_tool (self, &tools[1], error);
}
