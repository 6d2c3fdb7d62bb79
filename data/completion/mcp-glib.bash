# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
#
# Completion for mcp-glib and mcp-glib-server. It reads their --help, and never starts a server.

# _mcp_glib_help ARG…: the untranslated help of the program that is being completed.
_mcp_glib_help() {
  LC_ALL=C.UTF-8 LANGUAGE=C "${words[0]/#\~\//$HOME/}" "$@" 2>/dev/null
}

_mcp_glib_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _mcp_glib_options HELP: completes an option or its value, and fails if neither is due.
_mcp_glib_options() {
  local value

  if [[ $prev == --* && $1 =~ \ "$prev"=([^ ]+) ]]; then
    value=${BASH_REMATCH[1]}
    case $value in
      DIR) _filedir -d ;;
      *FILE | PATH) _filedir ;;
      PROGRAM) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
      [a-z]*\|*) _mcp_glib_offer "${value//|/ }" ;;
    esac
  elif [[ $cur == -* ]]; then
    _mcp_glib_offer "$(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$1")"
  else
    return 1
  fi
}

_mcp_glib_server() {
  local cur prev words cword split
  _init_completion -s || return

  _mcp_glib_options "$(_mcp_glib_help --help-all)" || return 0
}

_mcp_glib() {
  # shellcheck disable=SC2034 # set by _init_completion
  local cur prev words cword split help i
  _init_completion -s || return

  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  if ((cword == 1)); then
    _mcp_glib_offer "--help --version $(_mcp_glib_help --help | sed -nE 's/^  ([a-z-]+)  .*/\1/p')"
    return
  fi

  help=$(_mcp_glib_help "${words[1]}" --help)
  _mcp_glib_options "$help" && return

  # The first argument may be a file, or one of the words that the help lists.
  local file='\[OPTION[^ ]* FILE' choice='\[OPTION[^ ]* \[([a-z|]+)]' list=' is one of ([a-z, -]+)'
  if [[ $help =~ $file ]]; then
    _filedir
  elif [[ $help =~ $choice || $help =~ $list ]]; then
    _mcp_glib_offer "${BASH_REMATCH[1]//[|,]/ }"
  fi
}

complete -F _mcp_glib mcp-glib
complete -F _mcp_glib_server mcp-glib-server
