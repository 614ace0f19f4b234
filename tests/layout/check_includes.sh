#!/usr/bin/env bash
# check_includes.sh ROOT prints each include that its folder may not have, and then fails.
set -euo pipefail
cd "$1"

# Sets `allowed` to a pattern for the project's headers that this file may include.
rule_for() {
  local values='sim/runtime/(address|assert|buffer|random|status|time)\.h'
  case $1 in
    sim/runtime/*) allowed='sim/runtime/' ;;
    sim/world/*) allowed='sim/(runtime|world)/' ;;
    sim/live/bridge*) allowed='sim/(runtime|live|world)/' ;;
    sim/live/*) allowed='sim/(runtime|live)/' ;;
    sim/search/* | sim/testing/* | sim/sim.h) allowed='sim/' ;;
    broker/*) allowed='broker/|sim/runtime/' ;;
    model/*) allowed="model/|$values" ;;
    reports/*) allowed='(reports|model|sim)/' ;;
    scenarios/*) allowed='(scenarios|reports|model|broker|sim)/' ;;
    *) return 1 ;;
  esac
}

status=0
refuse() {
  echo "$1"
  status=1
}

mapfile -t files < <(find sim broker model reports scenarios -type f \
  \( -name '*.h' -o -name '*.cc' -o -name '*.in' \) 2>/dev/null | sort)
((${#files[@]} > 0)) || refuse "$1 holds no sources"

for file in "${files[@]}"; do
  if ! rule_for "$file"; then
    refuse "$file: its folder has no rule in ${0##*/}"
    continue
  fi
  while IFS=: read -r line header; do
    header=${header#*include}
    [[ $header =~ ^[[:space:]]*([\"\<])([^\"\>]*) ]] || refuse "$file:$line: a computed include"
    opening=${BASH_REMATCH[1]:-} header=${BASH_REMATCH[2]:-}
    if [[ $header == *..* || ($opening == '"' && $header != hotfire/*) ]]; then
      refuse "$file:$line: $header is not a plain path from hotfire/"
    elif [[ $header == hotfire/* && ! $header =~ ^hotfire/($allowed) ]]; then
      refuse "$file:$line: may not include $header"
    fi
  done < <(grep -nE '^\s*#\s*include' "$file")
done
exit "$status"
