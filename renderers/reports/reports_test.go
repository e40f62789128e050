package reports

import "testing"

func TestInert(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{"ordinary text stays", "café\ta::b\n", "café\ta::b\n"},
		{"a workflow command", "a\n  ::error::b", "a\n  \\::error::b"},
		{"the older commands, anywhere", "a ##[group] ##vso[task.x]", `a ##\[group] ##vso\[task.x]`},
		{"a carriage return starts no line", "a\r::error::b", `a\u000d::error::b`},
		{"terminal escapes", "\x1b[2J\u009b", `\u001b[2J\u009b`},
		{"text that reads backwards", "a\u202eb", `a\u202eb`},
		{"bytes that are no UTF-8", "a\x9bb", "a\uFFFDb"},
	} {
		if got := Inert(tt.text); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
