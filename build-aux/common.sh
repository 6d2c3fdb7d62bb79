# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
#
# What the scripts in this folder share.

source_dir=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
export MCP_TEST_TOOLS=${MCP_TEST_TOOLS:-$source_dir/_build-tools}

say() {
  echo "${0##*/}: $*" >&2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "run this as root, then try again: $*"
    return 1
  fi
}

# install_packages PACKAGE…: those that are missing.
install_packages() {
  local installed package missing=()

  if ! command -v apt-get >/dev/null; then
    say "not a Debian system; assuming the equivalents of: $*"
    return
  fi

  # shellcheck disable=SC2016
  installed=$'\n'$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')$'\n'
  for package in "$@"; do
    [[ $installed == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "installing ${missing[*]}"
  as_root apt-get update -qq || say "going on with the package lists that are here"
  # The last two variables keep a package's scripts from starting its services.
  as_root env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 RUNLEVEL=1 \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# read_lists FILE…: their entries, one on each line, without comments.
read_lists() {
  sed -e 's/[[:space:]]*#.*//' -e '/^$/d' "$@" | sort -u
}

# install_listed FILE…: the Debian packages in those lists.
install_listed() {
  local packages

  mapfile -t packages < <(read_lists "$@")
  install_packages "${packages[@]}"
}

# configure DIR [OPTION…]: starts afresh if the options are not those of the last time.
configure() {
  local dir=$1 again=()
  shift

  if [[ -f $dir/build.ninja && -f $dir/options.txt && $(<"$dir/options.txt") == "$*" ]]; then
    return
  fi

  [[ ! -f $dir/meson-private/coredata.dat ]] || again=(--wipe)
  meson setup "${again[@]}" "$@" "$dir" "$source_dir"
  echo "$*" >"$dir/options.txt"
}

# lock NAME: waits for other scripts that hold it, and holds it until this shell or subshell ends.
lock() {
  exec 9>>"$1.lock"
  flock 9
}

# copy_sources DIR: the tree as it is now, without what Git ignores. It need not be a checkout.
copy_sources() {
  local git=(git -C "$source_dir" --git-dir="$1/.git" --work-tree=.)

  git init --quiet "$1"
  "${git[@]}" add --all
  "${git[@]}" checkout-index --all --prefix="$1/"
}
