package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each field that a dialect reads is named on its page, which says whether it is honoured.
func TestEveryPolicyFieldIsDocumented(t *testing.T) {
	tag := regexp.MustCompile(`field:"(\w+)`)
	code := regexp.MustCompile("`[^`\n]+`")
	for dialect, pages := range map[string]string{"kubefleet": "kubefleet", "karmada": "karmada ack-one"} {
		var named string
		for page := range strings.FieldsSeq(pages) {
			named += strings.Join(code.FindAllString(readAll(t, repository+"/docs/"+page+".md"), -1), " ")
		}
		for _, field := range tag.FindAllStringSubmatch(readAll(t, repository+"/compiler/internal/bind/"+dialect+"/*.go"), -1) {
			if !regexp.MustCompile(`\b` + field[1] + `\b`).MatchString(named) {
				t.Errorf("docs/%s.md does not name the field %s", dialect, field[1])
			}
		}
	}
}

func readAll(t *testing.T, pattern string) (text string) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}
