package evaluate

import "github.com/fleetc/fleetc/model"

// A likeness is something that an item of a list may keep through a step. The zero
// likeness matches nothing.
type likeness struct {
	value *model.Value
	pos   model.Pos
	text  string
	place int
}

// likenesses are the ways to know an item again, the surest first.
var likenesses = []func(i int, item *model.Value) likeness{
	func(_ int, item *model.Value) likeness { return likeness{value: item} },
	// An edited map stays where it was written. So do all those of a patch in quotes.
	func(_ int, item *model.Value) likeness { return likeness{pos: item.Pos, text: text(item, "name")} },
	func(_ int, item *model.Value) likeness { return likeness{pos: item.Pos} },
	func(_ int, item *model.Value) likeness { return likeness{text: text(item, "name")} },
	func(_ int, item *model.Value) likeness { return likeness{text: item.String()} },
	func(i int, item *model.Value) likeness { return likeness{place: i + 1, text: text(item, "name")} },
}

// origins returns for each of news the index of the old item that it was, or -1.
func origins(olds, news []*model.Value) []int {
	from := make([]int, len(news))
	for j := range from {
		from[j] = -1
	}
	taken := make([]bool, len(olds))
	for _, of := range likenesses {
		free := map[likeness][]int{}
		for i, old := range olds {
			if !taken[i] {
				key := of(i, old)
				free[key] = append(free[key], i)
			}
		}
		delete(free, likeness{})
		for j, now := range news {
			if from[j] >= 0 {
				continue
			}
			if key := of(j, now); len(free[key]) > 0 {
				from[j] = free[key][0]
				taken[from[j]] = true
				free[key] = free[key][1:]
			}
		}
	}
	return from
}
