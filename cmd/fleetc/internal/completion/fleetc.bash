# fleetc's completion for bash. Load it with: eval "$(fleetc completion bash)"
_fleetc() {
  local line fallback=
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :files) fallback=default ;;
      :folders) fallback=dirnames ;;
      *) COMPREPLY+=("${line%%$'\t'*}") ;;
    esac
  done < <("${COMP_WORDS[0]/#\~\//$HOME/}" completion --words -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  # Bash 3 has no compopt, and offers files wherever there is nothing else.
  compopt +o default 2>/dev/null && [[ $fallback ]] && compopt -o "$fallback"
  return 0
}
complete -o default -F _fleetc fleetc
