package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/promo"
)

func consoleMoney(t *testing.T, shop Shop, b tab) {
	for _, c := range []struct{ typed, currency, want string }{
		{"25,50", "EUR", "2550"}, {"25.5", "EUR", "2550"}, {"3,000", "EUR", "300000"}, {"1.234,56", "EUR", "123456"}, {"1,234.56", "EUR", "123456"},
		{"1 234,5", "EUR", "123450"}, {"3,000", "JPY", "3000"}, {"3.000", "KWD", "3000"}, {"0,500", "KWD", "500"},
		{"3.000", "EUR", "EUR has 2 decimals."}, {"0,500", "EUR", "EUR has 2 decimals."}, {"1.5", "JPY", "JPY has no decimals."},
		{"3,000", "KWD", "Write 3000 or 3.000: it could be either."}, {"1,2,3", "EUR", "Write an amount such as 25.50."},
		{"-5", "EUR", "Write an amount such as 25.50."}, {"92233720368547758.08", "EUR", "That is too large."},
	} {
		script := `const { minorUnits } = await import("/console/lib/money.js"); try { return minorUnits(%q, %q) } catch (fault) { return fault.message }`
		if got := b.run(fmt.Sprintf(script, c.typed, c.currency)); got != c.want {
			t.Errorf("%s %s is read as %s, want %s", c.typed, c.currency, got, c.want)
		}
	}

	user := Name("Marguerite")
	for currency, amount := range map[string]int64{"JPY": 500, "IQD": 1234, "USD": math.MaxInt64} {
		Must(client.Post[ledger.Deposit](t.Context(), shop.Operator, "/wallets/"+user+"/deposits", currency, ledger.DepositRequest{Amount: amount, Currency: currency}))(t)
	}
	b.visit("Customers")
	b.fill("q", "guerit")
	b.press("main button", "Find")
	b.seesExactly("td.number", "1.234 IQD 500 JPY 92,233,720,368,547,758.07 USD")
	b.looksRight("customers")
	b.press("td a", user)

	b.click("main button", "Pay in", 2)
	b.seesExactly("dialog h2", "Pay into the wallet of "+user)
	b.fill("amount", "0", "currency", "eur")
	b.press("dialog button", "Pay in")
	b.seesExactly(".fault", "Must be at least 0.01 EUR.")

	b.fill("amount", "90071992547409.93")
	b.holdNextAnswer()
	b.press("dialog button", "Pay in")
	b.holds("window.lose")
	b.run("document.querySelector('dialog [type=button]').click()") // Back
	b.do(chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent(kb.Escape))
	b.loseAnswer()
	b.sees("dialog", "may have gone through")
	b.do(chromedp.Reload())
	b.open("Pay in")
	b.sees("dialog", "may have gone through", "90,071,992,547,409.93 EUR")
	b.looksRight("unanswered")
	b.confirm("Pay in")
	if got := shop.Wallet(user).Available; got != 1<<53+1 {
		t.Errorf("the wallet has %d, want %d", got, 1<<53+1)
	}

	b.open("Correct", "amount", "90071992547400")
	b.confirm("Correct")
	b.sees(".tiles", "9.93 EUR")
	b.sees("tbody tr:first-child", "Correction")
	b.open("E-mail address", "email", "marguerite@example.com")
	b.confirm("Save")
	b.open("Block")
	b.confirm("Block")
	b.sees(".heading", "marguerite@example.com", "Blocked by the operator key")
	b.looksRight("customer")

	leaver := Name("user")
	b.goTo("customers", leaver)
	b.sees("h1", leaver)
	b.open("E-mail address", "email", "leaver@example.com")
	b.confirm("Save")
	b.sees(".heading", "leaver@example.com")
	b.open("Erase")
	b.confirm("Erase")
	b.sees("main", "Erased by the operator key", "No e-mail address")
}

func consoleCatalogue(t *testing.T, shop Shop, b tab) {
	b.visit("Catalogue", "Refund policies")
	b.open("New policy", "id", "season", "percent0", "100", "hours0", "168", "percent1", "25%", "hours1", "2")
	b.looksRight("new-policy")
	b.confirm("Save")
	b.sees("tbody", "100% back until 7 days before, then 25% back until 2 hours before.")
	b.looksRight("policies")

	upload := func(kind, content string) {
		file := filepath.Join(t.TempDir(), kind+".csv")
		Check(t, os.WriteFile(file, []byte(content), 0o600))
		b.visit("Catalogue", "Import")
		b.fill("kind", kind, "timeZone", "Europe/Paris")
		b.do(chromedp.SetUploadFiles("[name=file]", []string{file}))
		b.press("main button", "Preview")
	}
	const header = "id;name;startsAt;capacity;supplierId;price;currency;policyId;Remarks\n"
	upload("slots", header+"bad;Bad;14.03.2099 19:30;many;odeon;45;EUR;season;\n")
	b.sees("main", "The file cannot be loaded", "capacity")
	upload("slots", header+"ete;R\xe9cital d'\xe9t\xe9;14.07.2099 19:30;80;odeon;45;EUR;season;matinee\nodd;Odd;15.07.2099 19:30;80;odeon;12,50;EUR;unheard-of;\n")
	b.sees("main", "Récital d'été", "45.00 EUR", "12.50 EUR", "14 Jul 2099, 19:30 (Paris)", "Remarks")
	b.looksRight("import")
	b.open("Import 2 rows")
	b.confirm("Import")
	b.sees("main", "Loaded 1 of 2 rows", "The show is stored, but not its price", "unheard-of")

	b.search("récital")
	b.sees(".results", "Récital d'été", "On sale")
	b.visit("Catalogue", "Refund policies")
	b.pressInRow("season", "Edit")
	b.click("dialog label", "Active", 1)
	b.confirm("Save")
	b.goTo("shows", "ete")
	b.sees(".heading", "Policy not active")
	b.goTo("shows", "odd")
	b.sees(".heading", "No price")
	b.open("Delete")
	b.confirm("Delete")
	b.sees("h1", "Shows")
	b.visit("Catalogue")
	b.sees("tbody", "Récital d'été", "Policy not active")
	b.looksRight("prices")

	b.visit("Coupons")
	b.open("New coupon", "code", "friends", "kind", "amount", "amountOff", "5", "currency", "chf", "maxUses", "2,000", "minSubtotal", "50")
	b.press("summary", "Dates and conditions")
	b.fill("slotIds", "d'été")
	b.press(".picker button", "Add")
	b.sees(".picker", "Récital d'été", "Remove")
	b.looksRight("new-coupon")
	b.confirm("Save")
	b.sees("tbody", "5.00 CHF off", "on orders from 50.00 CHF", "only for 1 show", "2,000 of 2,000")
	b.looksRight("coupons")
	upload("coupons", "code,maxUses\nFRIENDS,30\n")
	b.open("Import 1 row")
	b.confirm("Import")
	b.visit("Coupons")
	b.sees("tbody", "5.00 CHF off", "30 of 30")

	b.pressInRow("FRIENDS", "Edit")
	b.fill("maxUses", "40")
	Must(client.Put(t.Context(), shop.Operator, "/coupons/FRIENDS", promo.Coupon{PercentOff: new(15)}))(t)
	b.press("dialog button", "Save")
	b.sees("dialog", "Someone has changed this")
	b.confirm("Back")
	b.pressInRow("FRIENDS", "Delete")
	b.confirm("Delete")
	b.search("friends")
	b.sees(".results", "No coupon matches")
}

// pressInRow opens the dialog of a button in the row that starts with that text.
func (b tab) pressInRow(row, label string) {
	b.t.Helper()
	b.holds(labelled("tbody tr", row) + "?.toggleAttribute('data-meant', true)")
	b.press("[data-meant] button", label)
	b.holds("document.querySelector('dialog')")
}
