package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// checker is the path of the test binary that has all the mutants.
type checker string

const noMutant = -1

// variant is one of the checker's tests, and what a run without a mutant showed of it.
// A mutant that it does not reach would leave that run the same at every step.
type variant struct {
	name    string
	cost    time.Duration
	reaches map[int]bool
}

var (
	testStarted   = regexp.MustCompile(`(?m)^=== RUN +(\S+)$`)
	mutantReached = regexp.MustCompile(`(?m)^reached mutant (\d+)$`)
	firstFinding  = regexp.MustCompile(`(?s)--- FAIL: (\S+) \(\S+\)\n(?: *\w+_test\.go:\d+: (.*?)(?:, after:)?\n|panic: (\w+ has no rule for \S+))`)
)

// survey runs each variant by itself, and returns them with the cheapest first.
func (c checker) survey() ([]variant, error) {
	output, err := c.command(noMutant, *explorations, "-test.v", "-skip-variants").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("name the variants: %w\n%s", err, output)
	}
	var variants []variant
	for _, started := range testStarted.FindAllStringSubmatch(string(output), -1) {
		if name := started[1]; !bytes.Contains(output, []byte(" "+name+"/")) {
			variants = append(variants, variant{name: name, reaches: map[int]bool{}})
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range variants {
		group.Go(func() error { return c.measure(&variants[i]) })
	}
	err = group.Wait()
	slices.SortFunc(variants, func(a, b variant) int { return cmp.Compare(a.cost, b.cost) })
	return variants, err
}

func (c checker) measure(v *variant) error {
	cmd := c.command(noMutant, v.pattern())
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("the checker does not pass without a mutant: %w\n%s", err, mutantReached.ReplaceAll(output, nil))
	}
	v.cost = cmd.ProcessState.UserTime()
	for _, reached := range mutantReached.FindAllStringSubmatch(string(output), -1) {
		number, _ := strconv.Atoi(reached[1]) // it is all digits
		v.reaches[number] = true
	}
	return nil
}

func (v variant) pattern() string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(v.name), "/", "$/^") + "$"
}

// batchCost is about how much work shares one process, since the smallest variants take less than its start.
const batchCost = 300 * time.Millisecond

// try returns the first thing that the variants find wrong with a mutant, or "". A crash of the checker itself is an error.
func (c checker) try(mutant int, variants []variant) (string, error) {
	for len(variants) > 0 {
		var patterns []string
		for cost := time.Duration(0); cost < batchCost && len(variants) > 0; variants = variants[1:] {
			patterns, cost = append(patterns, variants[0].pattern()), cost+variants[0].cost
		}
		output, err := c.command(mutant, strings.Join(patterns, "|"), "-test.failfast").CombinedOutput()
		if err == nil {
			continue
		}
		if found := firstFinding.FindSubmatch(output); found != nil {
			return fmt.Sprintf("%s: %s%s", found[1], found[2], found[3]), nil
		}
		return "", fmt.Errorf("run mutant %d: %w\n%s", mutant, err, bytes.TrimSpace(output))
	}
	return "", nil
}

func (c checker) command(mutant int, tests string, flags ...string) *exec.Cmd {
	cmd := exec.Command(string(c), append(flags, "-test.run="+tests, "-test.short="+strconv.FormatBool(*onlySmall))...)
	cmd.Env = append(os.Environ(), "GOGC=400", mutantVariable+"="+strconv.Itoa(mutant))
	return cmd
}
