package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/chromedp"

	. "github.com/pavane-saga/pavane/e2e/harness"
)

var pictures = flag.String("pictures", "", "a folder for pictures of each page of the console")

// axeCore is the script that .ci/run installs.
var axeCore = sync.OnceValues(func() ([]byte, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(cache, "pavane/ci/node/node_modules/axe-core/axe.min.js"))
})

const loaded = "!document.querySelector('.loading, .pending')"

// looksRight checks the page as it stands: it fits a desktop and a phone, and axe-core finds nothing serious.
// Outside CI it is skipped, unless axe-core is there or pictures are wanted.
func (b tab) looksRight(name string) {
	b.t.Helper()
	script, noAxe := axeCore()
	if os.Getenv("CI") == "true" {
		Check(b.t, noAxe)
	}
	if noAxe != nil && *pictures == "" {
		return
	}
	b.holds(loaded)
	for _, screen := range []struct{ width, height int64 }{{390, 844}, {1280, 800}} {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		const tooWide = `return [document.documentElement, ...document.querySelectorAll("dialog, .panel, .service, .row .name")]
			.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.tagName + "." + e.className)`
		if cut := b.run(tooWide); cut != "" {
			b.t.Errorf("%s: at %d px these are cut off: %s", name, screen.width, cut)
		}
		if *pictures != "" {
			b.run("scrollTo(0, 0)")
			picture := Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(b.t)
			Check(b.t, os.WriteFile(filepath.Join(*pictures, fmt.Sprintf("%s-%d.png", name, screen.width)), picture, 0o600))
		}
	}
	if noAxe != nil {
		return
	}
	if b.run("return typeof axe") == "undefined" {
		b.run(string(script))
	}
	const serious = `const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
		return violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary).join("\n")`
	if found := b.run(serious); found != "" {
		b.t.Errorf("%s: axe-core finds %s", name, found)
	}
}
