//go:build slow

// Package plans checks that no list of sagas or bookings grows with history.
package plans

// FillBookings inserts rows $1 to $2 of $3.
// The oldest 40% are one slot's, which sold out after the first 3,000, and the newest 10% are pending. One user has 1% of all.
const FillBookings = `INSERT INTO bookings (id, subtotal, discount, refund, created_at, expires_at, quantity, score, refund_percent,
		priced, checked, created, action_required, in_review, status, reason, detail, user_id, slot_id, supplier_id, currency)
	SELECT lpad(to_hex(n), 32, '0')::uuid, 1, 0, 0, now(), now() + interval '1 day', 1, 0, 0, true, true, true, false, n % 10007 = 0,
		CASE WHEN share > 0.9 THEN 'PENDING' WHEN n < 3000 THEN 'CONFIRMED' WHEN share < 0.4 THEN 'FAILED'
			WHEN n % 7 = 0 THEN 'CANCELLED' ELSE 'CONFIRMED' END,
		CASE WHEN n >= 3000 AND share < 0.4 THEN 'SOLD_OUT' ELSE '' END, '',
		CASE WHEN n % 100 = 1 THEN 'reseller' ELSE 'user-' || n % 100000 END,
		CASE WHEN share < 0.4 THEN 'flash' WHEN n % 25 = 0 THEN 'scattered' ELSE 'slot-' || n % 1000 END, '', 'EUR'
	FROM generate_series($1::int, $2) n, LATERAL (SELECT n / $3::float AS share) place`

// FillSagas inserts rows $1 to $2 of $3.
// History is skewed so that a filter's values are common, but far back or never together:
// the oldest 40% are one slot's, mostly sold out, and the newest 10% wait on a stopped ledger.
const FillSagas = `WITH added AS (INSERT INTO sagas (booking_id, seen, started_at, last_event_at, heard_at, failed_attempt, resolved_attempt,
		refunded_attempt, card, created, keep_coupons, pruned, state, waiting_on, reason, user_id, slot_id)
	SELECT lpad(to_hex(n), 32, '0')::uuid, 1, at, at, at, 0, 0, 0, false, false, false, false, state,
		CASE state WHEN 'STARTED' THEN 'ledger' WHEN 'MANUAL_REVIEW' THEN 'operator' ELSE '' END,
		CASE state WHEN 'FAILED' THEN 'SOLD_OUT' WHEN 'CANCELLED' THEN 'CANCELLED' ELSE '' END,
		CASE WHEN n % 20 = 1 THEN 'reseller' ELSE 'user-' || n % 100000 END,
		CASE WHEN share < 0.4 THEN 'flash' WHEN n % 25 = 0 THEN 'scattered' ELSE 'slot-' || n % 1000 END
	FROM generate_series($1::int, $2) n,
		LATERAL (SELECT n / $3::float AS share, now() - ($3 - n) * interval '10 ms' AS at) place,
		LATERAL (SELECT CASE WHEN share > 0.9 THEN 'STARTED' WHEN n % 10007 = 0 THEN 'MANUAL_REVIEW'
			WHEN share < 0.4 AND n % 10 > 0 THEN 'FAILED' WHEN share >= 0.4 AND n % 7 = 0 THEN 'CANCELLED' ELSE 'COMPLETED' END AS state) standing
	RETURNING booking_id)
	INSERT INTO saga_log (booking_id, entries) -- one entry, with an id, a type and zeros
	SELECT booking_id, uuid_send(booking_id) || '\x20'::bytea || 'BookingRequested'::bytea || '\x0000000000'::bytea FROM added`
