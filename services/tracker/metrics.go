package tracker

import "github.com/pavane-saga/pavane/saga"

// registerMetrics reads the oldest unfinished sagas through the index on state, so finished ones cost nothing.
func registerMetrics(rt *saga.Runtime, settings Settings) {
	rt.Gauge("pavane_sagas_stuck", "Unfinished sagas with no event for PAVANE_STUCK_AFTER, among the oldest 10000 in each state.", "waiting_on", `
		SELECT waiting_on, count(*) FROM unnest($1::text[]) unfinished(state),
			LATERAL (SELECT waiting_on, heard_at FROM sagas WHERE state = unfinished.state ORDER BY seq LIMIT 10000) oldest
		WHERE heard_at < now() - $2::interval GROUP BY waiting_on`, []SagaState{Started, Compensating}, settings.StuckAfter)
}
