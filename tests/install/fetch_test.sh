#!/usr/bin/env bash
# Checks what a project that takes Hotfire by FetchContent would build. `./dev fresh fetch` builds it.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

# What `ninja -n` would list, were it not stopped by the check of the globs.
built() { ninja -C outside/build -t commands all | grep -Eo -- '(-o|qc) [^ ]+' | sed 's|.*[/ ]||'; }

configure_with_fetch_content --log-level=WARNING
echo '== It gets the libraries, the program and its own four tests'
built >files
grep -x libhotfire_cluster.a files
grep -x hotfire files
ctest --test-dir outside/build --show-only | grep -x 'Total Tests: 4'

echo '== With only hotfire::sim it builds nothing else'
sed -i '/billing_test\|hotfire_add_scenarios/d' outside/CMakeLists.txt
cmake outside/build
diff <(built | grep -Ev '\.(o|pch)$' | sort) <(printf '%s\n' hello libhotfire_{runtime,search,world}.a)
