#compdef fleetc
# fleetc's completion for zsh. Load it, after compinit, with: source <(fleetc completion zsh)
_fleetc() {
  local -a lines
  lines=(${(f)"$(${~words[1]} completion --words -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
  compset -P 1 '-*='
  case $lines[1] in
    :files) _files ;;
    :folders) _files -/ ;;
    *)
      lines=(${lines/$'\t'/:})
      _describe fleetc lines
      ;;
  esac
}

# As a file on $fpath, this is itself the function.
if [[ $funcstack[1] == _fleetc ]]; then
  _fleetc "$@"
else
  compdef _fleetc fleetc
fi
