#compdef wavetop
# Completion for zsh. The program answers; src/cli/complete/complete.h describes how.

local program=${${(Q)words[1]}/#\~\//$HOME/} line word ret=1
local -a answer finished unfinished
answer=("${(@f)$($program --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

case $answer[1] in
words)
	for line in "${(@)answer[2,-1]}"; do
		word=${line%%$'\t'*}
		line=${word//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}
		if [[ $word == *[=,.] ]]; then unfinished+=($line); else finished+=($line); fi
	done
	_describe -t values wavetop finished -M 'm:{a-zA-Z}={A-Za-z}' -- unfinished -S '' && ret=0
	;;
files | folders)
	compset -P 1 '--[^=]#=' || compset -P '-[a-zA-Z]'
	if [[ $answer[1] == files ]]; then _files; else _files -/; fi && ret=0
	;;
command*)
	local -i skipped=$((${answer[1]#command } + 1))
	shift $skipped words
	((CURRENT -= skipped))
	_normal && ret=0
	;;
esac
return ret
