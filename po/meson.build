import('i18n').gettext(gettext_package, preset: 'glib', args: '--package-version=' + meson.project_version())
