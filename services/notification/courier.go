package notification

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/riverqueue/river"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

const (
	postsAtOnce, mailsAtOnce = 32, 8
	attemptTimeout           = 10 * time.Second
	slotPatience             = 3 * time.Second
	// turn is for how long a job starts new attempts. It leaves the last one time to end and be recorded.
	turn = saga.JobTimeout - attemptTimeout - 3*time.Second
	// lease is when a delivery is due again if the process that took it has died.
	lease = saga.JobTimeout + 5*time.Second
)

// Send is the job that sends what is due in one lane. Losing one loses nothing: a timer wakes the lane again.
type Send struct{ Lane uuid.UUID }

// Kind implements saga.Job.
func (Send) Kind() string { return "send" }

type courier struct {
	river.WorkerDefaults[Send]
	rt       *saga.Runtime
	poster   poster
	mailer   *mailer  // nil without a mail server
	busy     sync.Map // the lanes that this process is sending
	attempts *prometheus.CounterVec
}

func newCourier(rt *saga.Runtime, poster poster, mailer *mailer) *courier {
	return &courier{rt: rt, poster: poster, mailer: mailer, attempts: promauto.With(rt.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "pavane_delivery_attempts_total", Help: "Attempts at a webhook or an e-mail, by the status in which they left the delivery.",
	}, []string{"channel", "status"})}
}

// route is how a lane's deliveries travel.
type route struct {
	channel string
	atOnce  int
	attempt func(context.Context, *Delivery) Attempt
}

// Work implements river.Worker.
func (c *courier) Work(ctx context.Context, job *river.Job[Send]) error {
	lane := job.Args.Lane
	if _, taken := c.busy.LoadOrStore(lane, true); taken {
		return nil
	}
	defer c.busy.Delete(lane)
	for started := time.Now(); time.Since(started) < turn; {
		way, err := c.routeOf(ctx, lane)
		if way == nil {
			return err
		}
		// If nothing gets through, the lane rests until it is woken, so a dead endpoint costs little.
		if moving, err := c.sendDue(ctx, lane, way); !moving || err != nil {
			return err
		}
	}
	return river.JobSnooze(0)
}

// routeOf returns nil for a lane that leads nowhere any more.
func (c *courier) routeOf(ctx context.Context, lane uuid.UUID) (*route, error) {
	if lane == mailLane && c.mailer != nil {
		return &route{"email", mailsAtOnce, c.mail}, nil
	}
	found, err := webhooks.Select(ctx, c.rt.DB, "WHERE lane = $1", lane)
	if len(found) == 0 {
		return nil, err
	}
	return &route{"webhook", postsAtOnce, func(ctx context.Context, d *Delivery) Attempt { return c.poster.post(ctx, found[0], d) }}, nil
}

// sendDue makes one round of attempts, and reports whether any of them settled its delivery.
func (c *courier) sendDue(ctx context.Context, lane uuid.UUID, way *route) (moving bool, err error) {
	due, err := c.take(ctx, lane, way.atOnce)
	if len(due) == 0 {
		return false, err
	}
	var sending sync.WaitGroup
	storedBodies := make([]string, len(due))
	for i := range due {
		storedBodies[i] = due[i].Body
		sending.Go(func() { c.try(ctx, way, &due[i]) })
	}
	sending.Wait()

	var results pgx.Batch
	for i, d := range due {
		moving = moving || d.Status != Pending
		if d.Body != storedBodies[i] {
			results.Queue("UPDATE deliveries SET body = $2 WHERE id = $1", d.ID, d.Body)
		}
		// A resend meanwhile has moved retry_until, and keeps the delivery due.
		results.Queue(`UPDATE deliveries SET status = $3, next_attempt_at = $4, failures = $5, attempts = $6 WHERE id = $1 AND retry_until = $2`,
			d.ID, d.RetryUntil, d.Status, d.NextAttemptAt, d.Failures, d.Attempts)
	}
	// What was sent is recorded even in a shutdown, or it would be sent again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	return moving, c.rt.DB.SendBatch(ctx, &results).Close()
}

// take leases deliveries, so that no other replica sends them too.
func (c *courier) take(ctx context.Context, lane uuid.UUID, most int) ([]Delivery, error) {
	now := time.Now()
	rows, _ := c.rt.DB.Query(ctx, `UPDATE deliveries SET next_attempt_at = $4 WHERE id = ANY(ARRAY(
		SELECT id FROM deliveries WHERE lane = $1 AND next_attempt_at <= $2 ORDER BY next_attempt_at LIMIT $3 FOR UPDATE SKIP LOCKED))
		RETURNING id`, lane, now, most, now.Add(lease))
	ids, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	if len(ids) == 0 {
		return nil, err
	}
	return deliveries.Select(ctx, c.rt.DB, "WHERE id = ANY($1)", ids)
}

func (c *courier) try(ctx context.Context, way *route, d *Delivery) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	ctx, span := c.rt.Span(ctx, d.BookingID, way.channel+" "+d.Event)
	attempt := way.attempt(ctx, d)
	span.End(attempt.err())
	attempt.At = time.Now().UTC().Truncate(time.Millisecond)
	d.record(attempt)
	c.attempts.WithLabelValues(way.channel, string(d.Status)).Inc()
}

// mail words the letter and looks the address up only now, so that corrections count, and the log holds no address.
func (c *courier) mail(ctx context.Context, d *Delivery) Attempt {
	contact, err := contacts.Get(ctx, c.rt.DB, d.UserID)
	if errors.Is(err, pgx.ErrNoRows) {
		return Attempt{Error: "the user has no address any more", final: Skipped}
	}
	letter := cmp.Or(d.Letter, &Letter{Event: d.Event})
	named, slotsErr := c.slotsOf(ctx, letter, d.CreatedAt)
	told, noticesErr := notices.Get(ctx, c.rt.DB, d.BookingID)
	if errors.Join(err, slotsErr, noticesErr) != nil {
		return Attempt{Error: "the service could not read its database"}
	}
	if why := told.outdates(letter); why != "" {
		return Attempt{Error: why, final: Skipped}
	}
	if d.Letter == nil {
		written, _ := english.write(*letter) // for the subject
		return c.mailer.send(ctx, contact.Email, d.ID, message{language: written.language, subject: written.subject, text: d.Body})
	}
	written, err := c.mailer.wordings.of(contact.Language).write(*letter.at(named))
	if err != nil {
		return failure(ctx, err)
	}
	d.Body = written.text
	return c.mailer.send(ctx, contact.Email, d.ID, written)
}

// slotsOf waits a little for a slot that is not known yet: it comes on another topic, perhaps to another replica.
func (c *courier) slotsOf(ctx context.Context, l *Letter, made time.Time) ([]Slot, error) {
	for ids := l.slotIDs(); ; time.Sleep(100 * time.Millisecond) {
		found, err := slots.Select(ctx, c.rt.DB, "WHERE id = ANY($1)", ids)
		if err != nil || len(found) == len(ids) || l.Reason == events.SlotNotFound || time.Since(made).Abs() > slotPatience {
			return found, err
		}
	}
}

// wakeDueLanes starts retries and resends, and takes up what a dead process left.
func (c *courier) wakeDueLanes(ctx context.Context) error {
	rows, _ := c.rt.DB.Query(ctx, `SELECT lane FROM (SELECT lane FROM webhooks UNION ALL SELECT $1::uuid WHERE $2) lanes
		WHERE (SELECT min(next_attempt_at) FROM deliveries WHERE lane = lanes.lane) <= $3`, mailLane, c.mailer != nil, time.Now())
	lanes, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	if err != nil {
		return err
	}
	var commands []saga.Message
	for _, lane := range lanes {
		if _, busy := c.busy.Load(lane); !busy {
			commands = append(commands, &Wake{Lane: lane})
		}
	}
	return c.rt.Call(ctx, commands...)
}
