if find_program('msgfmt', required: false, native: true).found()
  translations = import('i18n').gettext(gettext_package, preset: 'glib')[0]
else
  translations = disabler()
endif
