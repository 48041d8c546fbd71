# Completion for bash. The program answers; src/cli/complete/complete.h describes how.

_wavetop() {
	local program=${1/#\~\//$HOME/} line=${COMP_LINE:0:COMP_POINT} words=() starts=() answer i

	# Bash also splits at = and :, so join the pieces that no space parts.
	for ((i = 0; i <= COMP_CWORD; i++)); do
		local piece=${COMP_WORDS[i]} trimmed=${line#"${line%%[![:space:]]*}"}
		((i < COMP_CWORD)) || piece=$trimmed
		if ((i == 0)) || [[ $trimmed != "$line" ]]; then
			words+=("$piece") starts+=("$i")
		else
			words[-1]+=$piece
		fi
		line=${trimmed#"$piece"}
	done

	# Readline replaces only $2, the end of the word.
	local kept=${words[-1]%"$2"}
	mapfile -t answer < <("$program" --complete "${words[@]:1:${#words[@]}-2}" "${kept#[\"\']}$2" 2>/dev/null)
	kept=${kept#[\"\']}
	COMPREPLY=()
	case ${answer[0]-} in
	words)
		for line in "${answer[@]:1}"; do
			line=${line%%$'\t'*}
			COMPREPLY+=("${line:${#kept}}")
		done
		[[ ${COMPREPLY[0]-} != *[=,.] ]] || compopt -o nospace
		;;
	files) compopt -o default ;;
	folders) compopt -o dirnames ;;
	command*)
		i=${starts[${answer[0]#command } + 1]}
		if declare -F _comp_command_offset >/dev/null; then
			_comp_command_offset "$i"
		elif declare -F _command_offset >/dev/null; then
			_command_offset "$i"
		else
			((i < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$2")
			compopt -o default
		fi
		;;
	esac
}

complete -F _wavetop wavetop
