#compdef hotfire
# Completion for hotfire, which names the candidates itself.

_hotfire() {
  local line name found=1
  local -a answer plain keys
  answer=("${(@f)$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  for line in "${(@)answer[2,-1]}"; do
    name=${line%%$'\t'*}
    line=${line#*$'\t'}
    if [[ $name == *= ]]; then keys+=("$name"); else plain+=("$name${line:+:$line}"); fi
  done
  _describe hotfire plain -- keys -S '' && found=0
  [[ $PREFIX != --*=* ]] || compset -P 1 '*='
  case $answer[1] in
    files) _files && found=0 ;;
    folders) _files -/ && found=0 ;;
  esac
  return found
}

# From $fpath this file is the function's body; sourced, it has to register the function.
if [[ $funcstack[1] == _hotfire ]]; then _hotfire "$@"; else compdef _hotfire hotfire; fi
