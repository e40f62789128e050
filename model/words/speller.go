package words

import (
	"iter"
	"strings"
	"sync"
)

// A Speller guesses among many choices, for many words, without comparing each
// with each. Among more than a few choices it finds only those that are one slip
// away. It is safe for concurrent use.
type Speller struct {
	choices []string
	// byStem has the choices by each of their stems. A word and a choice that
	// are one slip apart have a stem in common.
	byStem func() map[string][]string
}

// NewSpeller returns a speller for the choices, which it keeps.
func NewSpeller(choices []string) *Speller {
	return &Speller{choices, sync.OnceValue(func() map[string][]string {
		byStem := map[string][]string{}
		for _, choice := range choices {
			for stem := range stems(choice) {
				byStem[stem] = append(byStem[stem], choice)
			}
		}
		return byStem
	})}
}

// stems yields the word in lower case, whole and less each one of its letters.
func stems(word string) iter.Seq[string] {
	const longest = 253 // of any name in Kubernetes
	word = strings.ToLower(word)
	return func(yield func(string) bool) {
		for i := range min(len(word), longest) {
			if !yield(word[:i] + word[i+1:]) {
				return
			}
		}
		yield(word)
	}
}

// Nearest is the function of that name, for the speller's choices.
func (s *Speller) Nearest(word string) string { return Nearest(word, s.candidates(word)) }

// Suggest is the function of that name, for the speller's choices.
func (s *Speller) Suggest(word string) string { return Suggest(word, s.candidates(word)) }

func (s *Speller) candidates(word string) (near []string) {
	const few = 64
	if len(s.choices) <= few {
		return s.choices
	}
	for stem := range stems(word) {
		near = append(near, s.byStem()[stem]...)
	}
	return near
}
