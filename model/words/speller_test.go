package words

import (
	"fmt"
	"testing"
)

func TestSpellerFindsOneSlipAmongMany(t *testing.T) {
	choices := []string{"frankfurt"}
	for i := range 500 {
		choices = append(choices, fmt.Sprint("service-", i))
	}
	speller := NewSpeller(choices)
	for word, want := range map[string]string{
		"servce-17": "service-17", "servicce-17": "service-17", "sevrice-17": "service-17", "servize-17": "service-17",
		"Frankfurt": "frankfurt", "frankfurt": "", "paris": "",
	} {
		if got := speller.Nearest(word); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
