// Package words forwards to model/words, until its users import that.
package words

import "github.com/fleetc/fleetc/model/words"

// Speller is that of model/words.
type Speller = words.Speller

// The functions of model/words.
var (
	And        = words.And
	Choices    = words.Choices
	Clusters   = words.Clusters
	Count      = words.Count
	Nearest    = words.Nearest
	NewSpeller = words.NewSpeller
	Slip       = words.Slip
	Some       = words.Some
	Suggest    = words.Suggest
)
