//go:build slow

package plans

import "testing"

// The oldest 40% are one slot's, which sold out after the first 3,000, and the newest 10% are pending. One user has 1% of all.
const fillBookings = `INSERT INTO bookings (id, subtotal, discount, refund, created_at, expires_at, quantity, score, refund_percent,
		priced, checked, created, action_required, in_review, status, reason, detail, user_id, slot_id, supplier_id, currency)
	SELECT lpad(to_hex(n), 32, '0')::uuid, 1, 0, 0, now(), now() + interval '1 day', 1, 0, 0, true, true, true, false, n % 10007 = 0,
		CASE WHEN share > 0.9 THEN 'PENDING' WHEN n < 3000 THEN 'CONFIRMED' WHEN share < 0.4 THEN 'FAILED'
			WHEN n % 7 = 0 THEN 'CANCELLED' ELSE 'CONFIRMED' END, '', '',
		CASE WHEN n % 100 = 1 THEN 'reseller' ELSE 'user-' || n % 100000 END,
		CASE WHEN share < 0.4 THEN 'flash' WHEN n % 25 = 0 THEN 'scattered' ELSE 'slot-' || n % 1000 END, '', 'EUR'
	FROM generate_series($1::int, $2) n, LATERAL (SELECT n / $3::float AS share) place`

func TestEveryListOfBookingsFollowsAnIndex(t *testing.T) {
	checkPlans(t, "booking", fillBookings, mixes("/bookings?limit=100",
		[]string{"userId=reseller", "userId=user-7"}, []string{"slotId=flash", "slotId=scattered"}, []string{"cursor=NTAwMDAw"},
		[]string{"status=PENDING", "status=CONFIRMED", "status=FAILED", "status=CANCELLED", "status=MANUAL_REVIEW"}))
}
