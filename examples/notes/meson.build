if not have_notes
  subdir_done()
endif

notes = executable(
  'notes',
  'main.c',
  'notes-mcp.c',
  'notes-note.c',
  'notes-store.c',
  'notes-window.c',
  gnome.compile_resources('notes-resources', 'notes.gresource.xml'),
  c_args: ['-DG_LOG_DOMAIN="Notes"', toolkit_args],
  dependencies: [mcp_glib_dep, gtk_dep, adwaita_dep],
)

foreach name : ['org.example.Notes.desktop', 'org.example.Notes.service']
  configure_file(input: name + '.in', output: name, configuration: {'PROGRAM': notes.full_path()})
endforeach
