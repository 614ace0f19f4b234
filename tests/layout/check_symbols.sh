#!/usr/bin/env bash
# check_symbols.sh ARCHIVE... prints each symbol that these libraries need from outside themselves
# and that pure_symbols.txt does not allow, and then fails.
set -euo pipefail
export LC_ALL=C
nm=${NM:-nm}
here=$(dirname "$0")

# "OBJECT SYMBOL" for each one that is needed and not defined.
outside=$("$nm" --demangle "$@" | awk '
  /^[^ ]+\.o:$/ { object = substr($0, 1, length($0) - 1); next }
  /^ +[Uvw] / { sub(/^ +. /, ""); needed[object " " $0] = $0; next }
  /^[0-9a-f]+ [A-Zu] / { sub(/^[^ ]+ . /, ""); defined[$0] }
  END { for (use in needed) if (!(needed[use] in defined)) print use }' | sort)
if [[ -z $outside ]]; then
  echo "$nm shows no undefined symbol in $*, so this check would prove nothing"
  exit 1
fi

pure=$(grep -vE '^(#|$)' "$here/pure_symbols.txt" | paste -sd '|')
# A failed assertion prints its condition as the process ends.
found=0
grep -vE -e "^[^ ]+ ($pure)\$" -e '^assert\.cc\.o (stderr|(__)?fprintf(_chk)?)$' <<<"$outside" ||
  found=$?
((found != 1)) || exit 0
echo "Node code reaches the outside only through sim::Host. If a symbol above only computes, add"
echo "it to tests/layout/pure_symbols.txt."
exit 1
