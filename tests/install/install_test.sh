#!/usr/bin/env bash
# Installs the build in $1 to a temporary prefix, and builds the tutorial's projects against that.
build=$1
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

# An installation works wherever it is moved to.
cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first 'the prefix'
export CMAKE_PREFIX_PATH="$scratch/the prefix"
cp -r "$checkout"/tests/tutorial/{hello,store} .

echo '== The library installs without the program'
cmake --install "$build" --prefix alone --component library >/dev/null
[[ -f alone/include/hotfire/sim/sim.h && ! -e alone/bin ]]

echo '== hotfire::sim needs none of the dependencies of the other components'
grep -rE '#include <(boost|yaml-cpp|gtest|rapidcheck)' 'the prefix/include' --exclude-dir=testing &&
  exit 1
cmake -S hello -B hello/build --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,yaml-cpp,PkgConfig,GTest,rapidcheck}=ON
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
