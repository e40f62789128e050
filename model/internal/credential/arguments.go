package credential

import (
	"slices"
	"strings"
)

// passwordFlags has the short flag with which each program takes a password.
// Other programs mean a port or a path by the same letter.
var passwordFlags = map[string]string{
	"redis-cli": "-a", "valkey-cli": "-a",
	"mongo": "-p", "mongosh": "-p", "mongodump": "-p", "mongorestore": "-p",
	"sshpass": "-p", "cqlsh": "-p", "login": "-p", // as in docker login and az login
	"ldapsearch": "-w", "ldapadd": "-w", "ldapmodify": "-w",
	"mosquitto_pub": "-P", "mosquitto_sub": "-P", "sqlcmd": "-P", //nolint:misspell // the broker is spelled so
}

// MySQL's clients take the password in one word with -p.
var mysqlClients = []string{"mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "mariadb-admin"}

// A Command is what the words of a command line so far say about the next one.
type Command struct {
	program string // the last that is known to take a password
	last    string
}

// Next takes a word, and returns where a credential starts in it, or -1.
func (c *Command) Next(word string) (start int) {
	flag := c.last
	c.last = word
	name := word[strings.LastIndexByte(word, '/')+1:]
	user, password, _ := strings.Cut(word, ":")
	// Whom a process runs as is written in the same way as a login: 1000:1000, or www:www.
	isLogin := password != user && strings.Trim(password, "0123456789") != "" && Plausible(password)
	isUserFlag := func(flag string) bool { return slices.Contains([]string{"-u", "--user", "--proxy-user"}, flag) }
	attachedFlag, _, _ := strings.Cut(user, "=")
	followsLongFlag := takesCredential(flag) && !strings.HasPrefix(word, "--")
	followsShortFlag := flag != "" && flag == passwordFlags[c.program]
	hasUserFlag := attachedFlag != user && isUserFlag(attachedFlag)
	switch {
	case followsLongFlag || followsShortFlag:
		if Plausible(word) {
			return 0
		}
	case isLogin && (isUserFlag(flag) || hasUserFlag):
		return len(user) + 1
	case slices.Contains(mysqlClients, c.program) && strings.HasPrefix(word, "-p"):
		if Plausible(unquoted(word[len("-p"):])) {
			return len("-p")
		}
	case passwordFlags[name] != "" || slices.Contains(mysqlClients, name):
		c.program = name
	case slices.Contains([]string{"&&", "||", "|", ";"}, word):
		c.program = ""
	}
	return -1
}

// takesCredential is true of a flag whose value is the next argument, as --password.
func takesCredential(flag string) bool {
	return strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") && RoleOf(flag) >= IsCredential
}

var (
	hasFlag   = Pattern(`(?:^|[\s"'\[,])--?[A-Za-z]`)
	shellWord = Pattern(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'\[,](?:[^\s"']|"[^\s"]*"|'[^\s']*')*|\n`)
)

// findArguments finds the credentials of command lines, whether a shell is to split
// them or they are the text of a list in YAML or JSON.
func findArguments(text string) (spans []Span) {
	if !strings.Contains(text, "-") || !strings.ContainsAny(text, " ,") || !hasFlag().MatchString(text) {
		return nil
	}
	var command Command
	for _, at := range shellWord().FindAllStringIndex(text, -1) {
		start := at[0]
		word := text[start:at[1]]
		switch {
		case word == "\n":
			// A command goes on with a flag, or with the next item of its list.
			if next := strings.TrimLeft(text[at[1]:], " \t"); next == "" || !strings.Contains(`-"'`, next[:1]) {
				command.program = ""
			}
			continue
		case word == "-" || word == `\`:
			continue
		case word[0] == '"' || word[0] == '\'':
			start++
			word = word[1 : len(word)-1]
			spans = append(spans, shifted(findArguments(word), start)...) // as in sh -c "..."
		default:
			word = strings.TrimRight(word, ",]")
		}
		if from := command.Next(word); from >= 0 {
			spans = append(spans, Span{start + from, start + len(word)})
		}
	}
	return spans
}
