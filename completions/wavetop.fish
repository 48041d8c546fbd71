# Completion for fish. The program answers; src/cli/complete/complete.h describes how.

function __wavetop_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l plain (string unescape -- "$word")
    set -l program (string replace -r -- '^~/' "$HOME/" $words[1])
    type -q -- $program; or return
    set -e words[1]
    set -l answer ($program --complete $words "$plain" 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$word")
    set -l value (string replace -r -- '^--[^=]*=' '' "$word")

    switch "$answer[1]"
        case words
            string join \n -- $answer[2..]
        case files
            # For a command that it does not know, fish offers files.
            string join \n -- "$option"(complete -C "__wavetop_unknown $value")
        case folders
            string join \n -- "$option"(__fish_complete_directories "$value" '')
        case 'command *'
            set -l from (math (string split ' ' $answer[1])[2] + 1)
            complete -C (string join ' ' -- (string escape -- $words[$from..]) "$word")
    end
end

complete -c wavetop -f -a '(__wavetop_complete)'
