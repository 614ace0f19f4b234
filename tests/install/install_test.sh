#!/usr/bin/env bash
# Installs the build in $1 to a temporary prefix, and builds the tutorial's projects against that.
# $2 is 1 if that build has the hotfire program.
set -euo pipefail
unset HOTFIRE_SEED HOTFIRE_SEEDS
build=$(realpath "$1")
tutorial=$(realpath "$(dirname "$0")/../tutorial")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# An installation works wherever it is moved to.
cmake --install "$build" --prefix "$scratch/first"
cd "$scratch"
mv first 'the prefix'
export CMAKE_PREFIX_PATH="$scratch/the prefix"
cp -r "$tutorial/hello" "$tutorial/store" .

if (($2)); then
  echo '== The program brings its scenarios along'
  'the prefix/bin/hotfire' list | grep broker-crash
fi

echo '== The library installs without the program'
cmake --install "$build" --prefix alone --component library >/dev/null
[[ -f alone/include/hotfire/sim/sim.h && ! -e alone/bin ]]

echo '== hotfire::sim needs neither the broker nor the dependencies of the other components'
[[ $(ls 'the prefix/include/hotfire') == sim ]]
grep -rE '#include <(boost|yaml-cpp|gtest|rapidcheck)' 'the prefix/include' --exclude-dir=testing &&
  exit 1
cmake -S hello -B hello/build --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,yaml-cpp,GTest,rapidcheck}=ON
cmake --build hello/build
hello/build/hello | grep 'client received text=hello'

echo '== Every installed header finds what it includes'
(cd 'the prefix/include' && find hotfire -name '*.h' -printf '#include <%p>\n') >headers.cc
# shellcheck disable=SC2086  # The flags are several words.
"$CXX" $CXXFLAGS -std=c++20 -I 'the prefix/include' -E headers.cc -o /dev/null

echo '== hotfire::testing and hotfire::live, with the fix that the tutorial makes'
cp store/append_fixed.cc store/append.cc
cmake -S store -B store/build -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON --no-warn-unused-cli
cmake --build store/build
HOTFIRE_SEEDS=20 RC_PARAMS=seed=1 store/build/store_test

echo '== An unknown component is refused by name'
sed -i 's/hotfire REQUIRED/& COMPONENTS lvie/' hello/CMakeLists.txt
cmake hello/build >refusal 2>&1 && exit 1
grep "no component 'lvie'" refusal
