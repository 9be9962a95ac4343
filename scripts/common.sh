# Set-up that the other scripts share. Source it from the repository's root.
# shellcheck shell=bash

build_packages=(
  g++ meson ninja-build pkg-config python3 ccache
  libfmt-dev nlohmann-json3-dev libstb-dev libprotozero-dev libflatbuffers-dev libcli11-dev
  ocl-icd-opencl-dev opencl-clhpp-headers
)
test_packages=("${build_packages[@]}" libgtest-dev libbenchmark-dev pocl-opencl-icd python3-venv)
[[ $(uname -m) == aarch64 ]] || test_packages+=(g++-aarch64-linux-gnu qemu-user)
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/weft

die() {
  echo "error: $*" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing, and says so first.
install_missing() {
  command -v apt-get >/dev/null ||
    die "this script needs Debian or Ubuntu; elsewhere install the likes of $* and use Meson"
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Or ccache, where it is installed, would not cache the files that use the precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
# So that it also serves a copy of the tree elsewhere. (Its depend mode would be faster, but misses
# changes to a precompiled header.)
export CCACHE_BASEDIR=$PWD
# Or it would read all of that header again for each file.
export CCACHE_INODECACHE=1
# Or it would keep that header after an edit to a comment, and `#pragma once` would then fail.
export CCACHE_COMMENTS=1

# meanwhile COMMAND...: starts it at a low priority, to use the time in which a core would idle.
# `rejoin` waits for it, prints its output and fails if it did.
meanwhile() {
  aside_log=$(mktemp)
  set -m # It gets a process group, which can be ended whole.
  (renice 19 "$BASHPID" >/dev/null; "$@") </dev/null >"$aside_log" 2>&1 &
  set +m
  aside=$!
  trap 'kill -- "-$aside" 2>/dev/null || true; rm -f "$aside_log"' EXIT
}

rejoin() {
  local status=0
  wait "$aside" || status=$?
  trap - EXIT
  cat "$aside_log" && rm "$aside_log"
  return "$status"
}

# configure DIR [OPTION...]: sets DIR up, again if the options or the installed packages changed.
configure() {
  local dir=$1 stamp
  shift
  stamp="$* $(cksum </var/lib/dpkg/status)"
  [[ $(cat "$dir/configured" 2>/dev/null) == "$stamp" ]] && return
  local again=()
  [[ -f $dir/build.ninja ]] && again=(--reconfigure)
  mkdir -p "$dir"
  meson setup "${again[@]}" "$dir" "$@" >"$dir/configure.log" ||
    die "Meson could not configure $dir:"$'\n'"$(tail -n 20 "$dir/configure.log")"
  echo "$stamp" >"$dir/configured"
}

configure_native() {
  configure build/native -Dwerror=true -Dopencl=enabled -Dexamples=enabled -Dtests=enabled \
    -Dbenchmarks=enabled -Dimporters=enabled -Dcommand=enabled
}

configure_aarch64() {
  configure build/aarch64 --cross-file scripts/cross/aarch64.ini -Dwerror=true -Dtests=enabled
}

configure_armv7() {
  configure build/armv7 --cross-file scripts/cross/armv7.ini -Dwerror=true -Dtests=enabled
}

# run_suites DIR [TARGET...]: builds the tests and these targets, and runs the tests.
run_suites() {
  ninja -C "$1" meson-test-prereq "${@:2}"
  meson test -C "$1" --no-rebuild --print-errorlogs
}

# Makes the virtual environment NAME hold the packages in scripts/NAME-requirements.txt, and prints
# its bin folder.
python_environment() {
  local dir=$cache_dir/$1 requirements=scripts/$1-requirements.txt
  if ! cmp -s "$requirements" "$dir/requirements.txt"; then
    install_missing python3-venv
    echo "Installing with pip into $dir: $(xargs <"$requirements")" >&2
    python3 -m venv "$dir" && "$dir/bin/pip" install --quiet -r "$requirements" >&2 || return
    cp "$requirements" "$dir/requirements.txt"
  fi
  echo "$dir/bin"
}
