# With -Dfuzzing these are libFuzzer's programs, which build-aux/fuzz runs. Otherwise they are tests
# that replay the seeds. An input that once found a fault belongs with those.
http_folder = meson.project_source_root() / 'libmcp-glib' / 'http'

fuzz_targets = {}
foreach name : ['framing', 'json', 'manifest', 'schema', 'session', 'uri-template', 'variant']
  fuzz_targets += {name: {'dependencies': mcp_glib_static_dep}}
endforeach

if have_http
  fuzz_targets += {
    'events': {
      'sources': http_folder / 'client' / 'mcp-event-reader.c',
      'dependencies': mcp_glib_static_dep,
    },
    'http': {
      'sources': http_folder / 'server' / 'wire' / 'mcp-http-reader.c',
      'dependencies': [mcp_glib_static_dep, soup_dep],
    },
  }
endif

if have_module['http']
  fuzz_targets += {
    'openapi': {
      'include_directories': config_inc,
      'dependencies': [mcp_glib_dep, http_mapping_dep],
    },
  }
endif

foreach name, arguments : fuzz_targets
  target = executable(
    'fuzz-' + name,
    'fuzz-@0@.c'.format(name),
    get_option('fuzzing') ? [] : 'replay.c',
    link_args: get_option('fuzzing') ? '-fsanitize=fuzzer' : [],
    kwargs: arguments,
  )

  if not get_option('fuzzing')
    seeds = meson.current_source_dir() / 'seeds' / name
    test('fuzz-' + name, target, args: seeds, suite: 'torture', kwargs: test_defaults)
  endif
endforeach
