# Completion for hotfire, which names the candidates itself.

function __hotfire_ask
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    $program __complete $words[2..] "$typed" 2>/dev/null
end

function __hotfire_adds
    contains -- $argv[1] (__hotfire_ask)[1]
end

complete -c hotfire -f -a '(__hotfire_ask)[2..]'
complete -c hotfire -n '__hotfire_adds files' -F
complete -c hotfire -n '__hotfire_adds folders' -a '(__fish_complete_directories)'
