package words

import "testing"

func TestSlip(t *testing.T) {
	for _, tt := range []struct {
		word, choice string
		want         bool
	}{
		{"prdo", "prod", true},
		{"prd", "prod", true},
		{"Prod", "prod", true},
		{"dve", "dev", true},
		{"eu_west-1", "eu-west-1", true},
		{"euwest", "eu-west", true},
		{"eu-wset-1", "eu-west-1", true},
		{"prod", "prod", false},
		{"prod", "preprod", false},
		{"prod2", "prod", false},
		{"eu-west-2", "eu-west-1", false},
		{"cluster10", "cluster1", false},
		{"us-east-1", "us-west-1", false},
		{"zone-a", "zone-b", false},
		{"us", "uk", false},
		{"iad", "iah", false},
		{"", "a", false},
	} {
		if got := Slip(tt.word, []string{tt.choice}) != ""; got != tt.want {
			t.Errorf("%q is a slip of %q: %v, want %v", tt.word, tt.choice, got, tt.want)
		}
	}
}
