package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/pavane-saga/pavane/e2e/harness"
)

// startChromium adds --no-sandbox only for root, as chromedp does by itself.
func startChromium(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Need(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.WindowSize(1400, 1000), chromedp.WSURLReadTimeout(2*time.Minute))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	Check(t, chromedp.Do(browser))
	return browser
}

// tab is the console as an operator uses it. A script error or a breach of the page's policy fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openConsole(browser context.Context, shop Shop, t *testing.T) tab {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true)) // a hidden tab does not refresh
	Check(t, chromedp.Do(ctx))
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("in the browser: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-read
	})
	b := tab{t, ctx}
	b.do(chromedp.Navigate(shop.Operator.URL))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	Check(b.t, chromedp.Do(ctx, steps...))
}

// await waits until a script's result, as text, is accepted.
func (b tab) await(script string, accept func(string) bool, want string) {
	b.t.Helper()
	Eventually(b.t, func() error {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
		if err == nil && !accept(got) {
			err = fmt.Errorf("%s is %q; want %s", script, got, want)
		}
		return err
	})
}

func textOf(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.innerText).join(' ')", selector)
}

// sees waits until what the selector matches shows every part.
func (b tab) sees(selector string, parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		b.await(textOf(selector), func(got string) bool { return strings.Contains(got, part) }, "it to contain "+part)
	}
}

func (b tab) seesExactly(selector, want string) {
	b.t.Helper()
	b.await(textOf(selector), func(got string) bool { return got == want }, fmt.Sprintf("%q", want))
}

// press uses the keyboard on the first element that the selector matches and whose text starts with label.
func (b tab) press(selector, label string) {
	b.t.Helper()
	find := fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.innerText.trim().startsWith(%q))", selector, label)
	b.await("("+find+"?.focus(), "+find+" === document.activeElement)", func(got string) bool { return got == "true" }, "it to take the focus")
	b.do(chromedp.KeyEvent(kb.Enter))
}

// fill takes pairs of a field's name and a value.
func (b tab) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.await(fmt.Sprintf("Object.assign(document.querySelector('[name=%s]') ?? {}, {value: %q}).name", pairs[i], pairs[i+1]),
			func(got string) bool { return got == pairs[i] }, "the field to exist")
	}
}

func (b tab) signIn(key string) {
	b.t.Helper()
	b.fill("key", key)
	b.press("button", "Sign in")
}

func (b tab) visit(section string) {
	b.t.Helper()
	b.press("#top nav a", section)
	b.sees("#top [aria-current]", section)
}

// search sends the search form, and waits for the page that answers it.
func (b tab) search(pairs ...string) {
	b.t.Helper()
	b.visit("Flow")
	b.do(chromedp.KeyEvent("/"))
	b.fill("bookingId", "") // unlike a keyboard, chromedp types the character even though the page took the key
	b.fill(pairs...)
	b.press("main button", "Search")
	b.await("location.hash", func(got string) bool { return got != "#/sagas" }, "a search")
}
