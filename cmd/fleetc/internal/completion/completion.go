// Package completion completes command lines in bash, zsh and fish.
//
// Each shell's script only hands the words typed so far to the program, so the
// three cannot disagree with each other or with the commands.
package completion

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed fleetc.*
var scripts embed.FS

// Script returns the script for a shell, if there is one.
func Script(shell string) (script []byte, ok bool) {
	script, err := scripts.ReadFile("fleetc." + shell)
	return script, err == nil
}

// These answers leave the completing to the shell, which knows its own quoting.
const (
	files   = ":files"
	folders = ":folders"
)

// Complete returns what the last of the words could be, which are those after the
// program's name. A line is a word, perhaps with a tab and a description; or the
// only line is ":files" or ":folders". For --flag=value, it is only the value.
func Complete(commands []*cli.Command, words []string) []string {
	typed, current := split(words)
	command := &cli.Command{Subcommands: commands}
	var awaited cli.Flag // whose value comes next
	arguments, flagsEnded := 0, false
	for _, word := range typed {
		switch sub := command.Command(word); {
		case awaited != nil:
			awaited = nil
		case word == "--":
			flagsEnded = true
		case strings.HasPrefix(word, "-") && !flagsEnded:
			awaited = flagWithValue(command, strings.TrimLeft(word, "-"))
		case sub != nil:
			command = sub
		default:
			arguments++
		}
	}
	var lines []string
	switch {
	case awaited != nil:
		lines = values(awaited)
	case strings.HasPrefix(current, "-") && !flagsEnded:
		lines = flags(command)
	case arguments == 0 && len(command.Subcommands) > 0:
		for _, sub := range command.VisibleCommands() {
			lines = append(lines, sub.Name+"\t"+sub.Usage)
		}
	default:
		lines = argument(command, arguments)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line != files && line != folders && !strings.HasPrefix(line, current) })
}

// split separates the word being typed from those before. Bash makes three words
// of --flag=value, and the other shells one.
func split(words []string) (typed []string, current string) {
	if len(words) == 0 {
		return nil, ""
	}
	typed, current = slices.Clone(words[:len(words)-1]), words[len(words)-1]
	if flag, value, joined := strings.Cut(current, "="); joined && (flag == "" || flag[0] == '-') {
		typed, current = append(typed, flag), value
	}
	return slices.DeleteFunc(typed, func(word string) bool { return word == "=" || word == "" }), current
}

func flagWithValue(command *cli.Command, name string) cli.Flag {
	for _, flag := range command.Flags {
		if documented, ok := flag.(cli.DocGenerationFlag); ok && documented.TakesValue() && slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func flags(command *cli.Command) (lines []string) {
	for _, flag := range command.VisibleFlags() {
		if documented, ok := flag.(cli.DocGenerationFlag); ok && flag != cli.HelpFlag {
			lines = append(lines, "--"+flag.Names()[0]+"\t"+strings.ReplaceAll(documented.GetUsage(), "`", ""))
		}
	}
	return append(lines, "--help\tshow help")
}

// values goes by a flag's usage, which names its value and lists the formats.
func values(flag cli.Flag) []string {
	text, ok := flag.(*cli.StringFlag)
	if !ok {
		return nil
	}
	switch _, formats, listed := strings.Cut(text.Usage, "`FORMAT`: "); {
	case listed:
		return strings.Split(formats, ", ")
	case text.TakesFile && strings.Contains(text.Usage, "`DIR`"):
		return []string{folders}
	case text.TakesFile:
		return []string{files}
	default:
		return nil
	}
}

// argument goes by the command's usage, as in "KIND/NAME [DIR]" or "bash|zsh|fish".
func argument(command *cli.Command, n int) []string {
	switch usage := strings.Fields(command.ArgsUsage); {
	case n < len(usage) && usage[n] == "[DIR]":
		return []string{folders}
	case n < len(usage) && strings.Contains(usage[n], "|"):
		return strings.Split(usage[n], "|")
	default:
		return nil
	}
}
