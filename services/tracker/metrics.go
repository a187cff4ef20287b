package tracker

import "github.com/pavane-saga/pavane/saga"

// registerMetrics reads the oldest unfinished sagas through an index, so finished ones cost nothing.
func registerMetrics(rt *saga.Runtime, settings Settings) {
	rt.Gauge("pavane_sagas_stuck", "Unfinished sagas with no event for PAVANE_STUCK_AFTER, among the oldest 20000.", "waiting_on",
		"SELECT waiting_on, count(*) FROM "+oldestInPhase+" WHERE heard_at < now() - $2::interval GROUP BY 1", "UNDERWAY", settings.StuckAfter)
}
