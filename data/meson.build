install_data('manifest.schema.json', install_dir: pkgdatadir)

# Beside the plugin directory, not in it: nothing is loaded until the user copies it there.
install_subdir('manifests', install_dir: pkgdatadir / 'examples', strip_directory: true)
install_emptydir(plugin_dir)
