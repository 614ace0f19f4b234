#!/usr/bin/env bash
# Packages the build in $1, and uses the packages away from the checkout.
build=$1
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

cpack --config "$build/CPackConfig.cmake" -B packages
dpkg-deb --extract packages/hotfire_*.deb deb
mkdir 'the tarball'
tar -xf packages/hotfire-*.tar.gz -C 'the tarball' --strip-components=1
export PATH="$scratch/the tarball/bin:$PATH"

echo '== Both hold the same files'
diff -r deb/usr 'the tarball'
share=deb/usr/share
ls $share/{bash-completion/completions/hotfire,zsh/vendor-completions/_hotfire} \
  $share/fish/vendor_completions.d/hotfire.fish $share/doc/hotfire/{README.md,docs/install.md}
hotfire schema | cmp - $share/hotfire/scenario.schema.json
[[ $(hotfire --version) == "hotfire $(dpkg-deb --field packages/*.deb Version)" ]]

echo '== The .deb depends on the package of each library that the program needs'
depends=" $(dpkg-deb --field packages/*.deb Depends),"
libraries=$(objdump -p deb/usr/bin/hotfire | awk '$1 == "NEEDED" { print $2 }')
[[ $libraries ]]
for library in $libraries; do
  owner=$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library" | cut -d : -f 1 | head -n 1)
  grep -qF -e " $owner " -e " $owner," <<<"$depends" || { echo "$owner is not in$depends" && false; }
done

echo '== The program needs no file beside it, and the examples run'
mkdir alone
cp deb/usr/bin/hotfire alone
(cd alone && ./hotfire run broker-crash --seeds 2) | grep 'PASS broker-crash'
hotfire run $share/hotfire/library/power-loss.yaml --seed 1 | grep PASS
hotfire audit $share/hotfire/example-conf --seeds 1 --faults kill >/dev/null

echo '== Another project finds the libraries and the program'
copy_outside_project
export PATH=${PATH#*:} CMAKE_PREFIX_PATH="$scratch/the tarball"
cmake -S outside -B outside/build -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON --no-warn-unused-cli
cmake --build outside/build
ctest --test-dir outside/build --output-on-failure | tee tested
grep -q '0 tests failed out of 4' tested

echo '== So does one with no C++, whose failing scenario fails its test'
mkdir plain
cat >plain/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(plain LANGUAGES NONE)
find_package(hotfire REQUIRED)
enable_testing()
hotfire_add_scenarios(power-loss SEEDS 5 ARGS --require no-loss --no-shrink)
END
cmake -S plain -B plain/build
ctest --test-dir plain/build --output-on-failure >tested && exit 1
grep 'FAIL power-loss' tested
