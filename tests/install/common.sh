#!/usr/bin/env bash
# What the tests of this folder share. It leaves them in a scratch folder.
set -euo pipefail
unset HOTFIRE_SEED HOTFIRE_SEEDS GIT_DIR GIT_INDEX_FILE
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# copy_sources FOLDER copies the checkout as it stands, without what was built in it.
copy_sources() {
  mkdir -p "$1"
  tar -C "$checkout" -c --exclude={./.git,./build,./hotfire-out,target} . | tar -C "$1" -x
}

# Another project, in ./outside, which uses hotfire::sim, the builder and hotfire_add_scenarios.
copy_outside_project() {
  cp -r "$checkout/tests/install/outside" .
  cp "$checkout/tests/tutorial/hello/hello.cc" outside
}

# Configures that project to fetch Hotfire from a git repository of the checkout's sources.
configure_with_fetch_content() {
  copy_sources origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -q -m sources
  copy_outside_project
  cmake -S outside -B outside/build -G Ninja -DHOTFIRE_URL="file://$PWD/origin" "$@"
}
