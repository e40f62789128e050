// Package words helps to phrase messages: counts, lists and spelling guesses.
package words

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/fleetc/fleetc/model"
)

// Count returns "1 cluster" or "2 clusters".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// And returns "a, b and c".
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Some is And for a list that may be long: "a, b, c and 97 more".
func Some(items []string) string {
	const shown = 3
	if len(items) <= shown+1 {
		return And(items)
	}
	return First(items, shown)
}

// First lists so many of the items with commas, and counts the rest unless that is one.
func First(items []string, shown int) string {
	if len(items) <= shown+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Nearest returns the choice that word is most likely a misspelling of, or ""
// if none is close. Of equally close ones it takes the first in byte order.
func Nearest(word string, choices []string) string {
	best := ""
	least := max(1, len(word)/3)
	lower := strings.ToLower(word)
	for _, choice := range choices {
		if choice == word || len(choice) > len(word)+least || len(word) > len(choice)+least {
			continue
		}
		distance := levenshtein.Distance(lower, strings.ToLower(choice), nil)
		if distance == 2 && swapped(lower, strings.ToLower(choice)) {
			distance = 1
		}
		winsTie := distance == least && (best == "" || choice < best)
		if distance < least || winsTie {
			best = choice
			least = distance
		}
	}
	return best
}

// swapped reports whether a is b with two neighbours exchanged, the commonest
// slip of all, which Levenshtein counts as two.
func swapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Suggest returns a hint that names the nearest choice, or "" if none is close.
func Suggest(word string, choices []string) string {
	if guess := Nearest(word, choices); guess != "" {
		return fmt.Sprintf("did you mean %q?", guess)
	}
	return ""
}

// DidYouMean is Suggest as a clause to end an error with.
func DidYouMean(word string, choices []string) string {
	if guess := Nearest(word, choices); guess != "" {
		return fmt.Sprintf("; did you mean %s?", guess)
	}
	return ""
}

// Choices returns a hint for a word that is not among the choices.
func Choices(word string, choices []string) string {
	if len(choices) == 1 {
		return fmt.Sprintf("the only choice is %s", choices[0])
	}
	if guess := Nearest(word, choices); guess != "" {
		return fmt.Sprintf("did you mean %q? The choices are %s.", guess, And(choices))
	}
	return "the choices are " + And(choices)
}

// Clusters names a set: "cluster a", "clusters a and b", "clusters a, b, c and 97 more".
func Clusters(set model.ClusterSet) string {
	if len(set) == 1 {
		return "cluster " + set[0].Name
	}
	return "clusters " + Some(set.Names())
}
