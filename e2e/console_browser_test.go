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
	"github.com/pavane-saga/pavane/internal/system/client"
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

// tab is a page as a person uses it. A script error or a breach of the page's policy fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(browser context.Context, url string, t *testing.T) tab {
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
	t.Cleanup(func() {
		if t.Failed() {
			shown, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText")) // the tab may be gone
			t.Log("the page shows:", shown)
		}
	})
	b.do(chromedp.Navigate(url))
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

// shownText is that of the element e, with an ordinary space between an amount and its currency.
const shownText = `e.innerText.replaceAll("\u00a0", " ")`

func textOf(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => %s).join(' ')", selector, shownText)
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

// reachable is what the selector matches in the dialog on top, or with none open in the whole page.
func reachable(selector string) string {
	return fmt.Sprintf("[...([...document.querySelectorAll('dialog')].at(-1) ?? document).querySelectorAll('*')].filter((e) => e.matches(%q))", selector)
}

func labelled(selector, label string) string {
	return reachable(selector) + fmt.Sprintf(".find((e) => %s.trim().startsWith(%q) && e.ariaDisabled !== 'true')", shownText, label)
}

func (b tab) holds(condition string) {
	b.t.Helper()
	b.await("Boolean("+condition+")", func(got string) bool { return got == "true" }, "true")
}

func (b tab) run(script string) string {
	b.t.Helper()
	return Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => {"+script+"})().then(String)", chromedp.EvalAwaitPromise)))(b.t)
}

// press uses the keyboard on the first element that the selector matches and whose text starts with label.
func (b tab) press(selector, label string) {
	b.t.Helper()
	b.holds("((e) => e && (e.focus(), e === document.activeElement))(" + labelled(selector, label) + ")")
	b.do(chromedp.KeyEvent(kb.Enter))
}

// click uses the mouse, that many times in quick succession.
func (b tab) click(selector, label string, times int) {
	b.t.Helper()
	b.holds(labelled(selector, label))
	var x, y float64
	Must(fmt.Sscan(b.run("const e = "+labelled(selector, label)+`; e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect(); return (box.x + box.width / 2) + " " + (box.y + box.height / 2)`), &x, &y))(b.t)
	for n := range times {
		b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(n+1)))
	}
}

// fill takes pairs of a field's name and a value.
func (b tab) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.holds(reachable(fmt.Sprintf("[name=%q]", pairs[i])) +
			fmt.Sprintf(".some((e) => (e.value = %q, e.dispatchEvent(new Event('input', {bubbles: true})), e.value === %[1]q))", pairs[i+1]))
	}
}

// open presses a button, and fills in the dialog that it opens.
func (b tab) open(label string, pairs ...string) {
	b.t.Helper()
	const dialogs = "document.querySelectorAll('dialog').length"
	before := b.run("return " + dialogs)
	b.press("main button, dialog button", label)
	b.holds(dialogs + " > " + before)
	b.fill(pairs...)
}

// confirm presses a button of the dialog on top, and waits until that has closed.
func (b tab) confirm(label string) {
	b.t.Helper()
	b.run("window.asked = [...document.querySelectorAll('dialog')].at(-1)")
	b.press("dialog form > .actions button", label)
	b.holds("!asked.isConnected")
}

func (b tab) signIn(key string) {
	b.t.Helper()
	b.fill("key", key)
	b.press("button", "Sign in")
}

// visit follows the header's link to a section, and then any tabs.
func (b tab) visit(tabs ...string) {
	b.t.Helper()
	for _, title := range tabs {
		b.press(".tabs a", title)
		b.holds(labelled(".tabs [aria-current]", title))
	}
}

func (b tab) goTo(parts ...string) {
	b.t.Helper()
	b.run(fmt.Sprintf("location.hash = %q; await new Promise((done) => addEventListener('hashchange', done))", client.Path(parts...)))
}

// search uses the box in the header, which the key / leads to.
func (b tab) search(text string) {
	b.t.Helper()
	b.visit("Reviews") // so that the results of an earlier search are gone
	b.do(chromedp.KeyEvent("/"))
	b.holds("document.activeElement.name === 'search'")
	b.fill("search", text)
	b.do(chromedp.KeyEvent(kb.Enter))
}

// holdNextAnswer lets the page's next POST reach the server. Its answer is kept back until loseAnswer.
func (b tab) holdNextAnswer() {
	b.run(`const real = fetch;
		window.fetch = (url, request) => {
			if (request?.method !== "POST") return real(url, request);
			window.fetch = real;
			return real(url, request).then(() => new Promise((_, fail) => (window.lose = fail)));
		}`)
}

func (b tab) loseAnswer() {
	b.t.Helper()
	b.holds("window.lose")
	b.run("lose(new TypeError('Failed to fetch')); delete window.lose")
}
