gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('notes'))
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: get_option('notes'))
have_notes = gtk_dep.found() and adwaita_dep.found()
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
  c_args: [
    '-DG_LOG_DOMAIN="Notes"',
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  dependencies: [mcp_glib_dep, gtk_dep, adwaita_dep],
)

foreach name : ['org.example.Notes.desktop', 'org.example.Notes.service']
  configure_file(input: name + '.in', output: name, configuration: {'PROGRAM': notes.full_path()})
endforeach
