#!/usr/bin/env bash
# Completion for hotfire, which names the candidates itself.

_hotfire() {
  local line=${COMP_LINE:0:COMP_POINT} words answer candidate
  # COMP_WORDS is also split at '=' and ':', and only the last such part, $2, gets replaced.
  # shellcheck disable=SC2162  # A backslash quotes a space here, as it does on the command line.
  read -a words <<<"$line"
  [[ $line != *[^\\]' ' ]] || words+=('')
  local kept=${words[-1]%"$2"}
  mapfile -t answer < <("${words[0]/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)

  COMPREPLY=()
  for candidate in "${answer[@]:1}"; do
    candidate=${candidate%%$'\t'*}
    COMPREPLY+=("${candidate#"$kept"}")
  done
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
  case ${answer[0]:-} in
    files)
      compopt -o filenames
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
      ;;
    folders) compopt -o dirnames ;;
  esac
}

complete -F _hotfire hotfire
