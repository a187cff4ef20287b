package checker

import (
	"flag"
	"maps"
	"slices"
	"testing"
)

var skipVariants = flag.Bool("skip-variants", false, "explore no variant, so that -v only names them")

// ExploreEach makes a subtest of each variant.
func ExploreEach[V any](t *testing.T, all map[string]V, explore func(V) (Result, error)) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			if *skipVariants {
				t.SkipNow()
			}
			result, err := explore(all[name])
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d states, %d moves", result.States, result.Moves)
		})
	}
}
