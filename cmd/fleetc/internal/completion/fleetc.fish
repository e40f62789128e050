# fleetc's completion for fish. Load it with: fleetc completion fish | source
function __fleetc_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l flag (string match -r -- '^-[^=]*=' "$current")
    set -l value (string replace -r -- '^-[^=]*=' '' "$current")
    for line in ($program completion --words -- $words "$current" 2>/dev/null)
        switch $line
            case :files
                __fish_complete_path "$value"
            case :folders
                __fish_complete_directories "$value"
            case '*'
                printf '%s\n' $line
        end
    end | string replace -r -- '^' "$flag"
end
complete -c fleetc -f -a '(__fleetc_complete)'
