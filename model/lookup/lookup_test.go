package lookup

import (
	"testing"

	"github.com/fleetc/fleetc/model"
)

func TestID(t *testing.T) {
	ids := []model.ID{
		{Kind: "Wide", Name: "web"}, {Kind: "Narrow", Namespace: "a", Name: "web"},
		{Kind: "Narrow", Namespace: "a", Name: "api"}, {Kind: "Narrow", Namespace: "b", Name: "api"},
	}
	for name, want := range map[string]string{
		"web": "Wide web", "a/web": "Narrow a/web", "narrow/web": "Narrow a/web", "Narrow/b/api": "Narrow b/api",
		"api": `"api" could be any of Narrow/a/api, Narrow/b/api`, "db": `none is named "db"`,
	} {
		id, err := ID(ids, name)
		got := id.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("ID(%q) gives %s, want %s", name, got, want)
		}
	}
}
