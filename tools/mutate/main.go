// Command mutate shows that the exhaustive checker bites. It takes each rule and each state guard
// out of the services in turn, and fails unless the checker notices every time.
//
// All mutants are built into one test binary, and a variable picks one at run time. The source is not touched.
// A first run without any notes which mutants each variant reaches, so that a mutant is tried only where it can show.
//
// Run it from the repository's root: go run ./tools/mutate
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const checkerPackage = "./internal/system/checker"

var services = []string{"fraud", "promo", "inventory", "booking", "ledger", "payment"}

var (
	only         = flag.String("only", "", "try only the mutants whose name matches this `regexp`")
	list         = flag.Bool("list", false, "name the mutants, and try none")
	onlySmall    = flag.Bool("small", false, "leave out the checker's largest variants, for a quick look")
	explorations = flag.String("run", "^TestExplore", "run only the checker's tests that match this `regexp`")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pavane-mutate-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it is only scratch space

	mutants, files, err := instrument(services)
	if err != nil {
		return err
	}
	if *list {
		fmt.Println(strings.Join(slices.DeleteFunc(mutants, func(name string) bool { return !wanted.MatchString(name) }), "\n"))
		return nil
	}
	checker, err := build(dir, files)
	if err != nil {
		return err
	}
	variants, err := checker.survey()
	if err != nil {
		return err
	}

	var tried, survived atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for number, name := range mutants {
		if !wanted.MatchString(name) {
			continue
		}
		group.Go(func() error {
			reaching := slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return !v.reaches[number] })
			finding, err := checker.try(number, reaching)
			if err != nil {
				return err
			}
			if tried.Add(1); finding == "" {
				survived.Add(1)
				fmt.Printf("SURVIVED %d %s\n         %d variants reach it\n", number, name, len(reaching))
			} else {
				fmt.Printf("caught   %d %s\n         %s\n", number, name, finding)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("%d mutants, %d survived\n", tried.Load(), survived.Load())
	if survived.Load() > 0 || tried.Load() == 0 {
		return errors.New("every mutant must be caught, and there must be one")
	}
	return nil
}

// build compiles the checker's tests with these files in place of the real ones.
func build(dir string, files map[string][]byte) (checker, error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, content := range files {
		overlay.Replace[path] = filepath.Join(dir, fmt.Sprintf("%d.go", len(overlay.Replace)))
		if err := os.WriteFile(overlay.Replace[path], content, 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	overlayPath, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "checker")
	if err := os.WriteFile(overlayPath, text, 0o600); err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlayPath, "-o", binary, checkerPackage).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the mutants: %w\n%s", err, output)
	}
	return checker(binary), nil
}
