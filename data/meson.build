install_data('manifest.schema.json', install_dir: get_option('datadir') / 'mcp-glib')
