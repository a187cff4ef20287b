package rows

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pavane-saga/pavane/internal/base/zones"
)

const timeFix = "write it like 2027-03-14T19:30:00+01:00"

var (
	// timeParts takes a time in capitals apart: its weekday, its date, its clock, AM or PM, and its zone.
	timeParts  = regexp.MustCompile(`^(?:(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*[.,]? )?(.+?)(?:(?:T|,? | AT )(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([AP])\.?M\.?)? ?(Z|UTC|GMT)? ?(?:([-+])(0?\d|1[0-4]):?([0-5]\d)?(?: UTC)?)?)?$`)
	dateNoise  = regexp.MustCompile(`(\d)(?:ST|ND|RD|TH)\b|\b(SEP)T\b|[-/., ]+`)
	unixMillis = regexp.MustCompile(`^[1-9]\d{12}$`)

	dateLayouts  = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}
)

// LoadZone returns an IANA time zone.
func LoadZone(name string) (*time.Location, error) {
	zone, err := zones.Load(name)
	if err != nil || name == "" || name == "Local" {
		return nil, errors.New(quote(name) + " is not a time zone; write a name such as UTC or Europe/Paris")
	}
	return zone, nil
}

// ParseTime reads a time from elsewhere, such as a flag, as it would be read from a file.
func ParseTime(text string, opts Options) (time.Time, error) {
	t, problem := (&reader{Options: opts}).parseTime(trim(text), false)
	if problem != nil {
		return t, fmt.Errorf("%s %s; %s", quote(text), problem.Problem, problem.Fix)
	}
	return t, nil
}

// splitTime gives the groups of timeParts, with only single spaces between the parts of the date.
func splitTime(text string) []string {
	parts := timeParts.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text[:min(len(text), 100)]), " ")))
	if parts == nil {
		return make([]string, timeParts.NumSubexp()+1)
	}
	parts[2] = strings.Join(strings.Fields(dateNoise.ReplaceAllString(parts[2], "$1$2 ")), " ")
	return parts
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// learnDateOrder lets 14.03.2099 settle what 05.04.2099 means elsewhere in the file.
func (r *reader) learnDateOrder(records []record) {
	for _, rec := range records {
		for i, cell := range rec.cells[:min(len(rec.cells), len(rec.header))] {
			if c := rec.header[i]; c != nil && c.isTime && strings.IndexAny(cell, "-/. ") <= 2 {
				date := splitTime(cell)[2]
				_, dayFirst := parseAny(date, "2 1 2006")
				_, monthFirst := parseAny(date, "1 2 2006")
				r.dayFirst, r.monthFirst = r.dayFirst || dayFirst && !monthFirst, r.monthFirst || monthFirst && !dayFirst
			}
		}
	}
}

func (r *reader) parseTime(text string, endOfDay bool) (time.Time, *Error) {
	t, exact := parseAny(text, time.RFC3339)
	var problem *Error
	if !exact && unixMillis.MatchString(text) { // as in the events themselves
		millis, _ := strconv.ParseInt(text, 10, 64)
		t = time.UnixMilli(millis)
	} else if !exact {
		t, problem = r.parseWritten(splitTime(text), endOfDay)
	}
	if t = t.UTC(); problem == nil && (t.Year() < 1901 || t.Year() > 9999) {
		problem = refuse("", "is outside the years 1901 to 9999", "correct the date")
	}
	if problem != nil {
		problem.Value = text
	}
	return t, problem
}

func (r *reader) parseWritten(parts []string, endOfDay bool) (time.Time, *Error) {
	weekday, date, clock, half, utc, sign, hours, minutes := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7], parts[8]
	day, ok := parseAny(date, dateLayouts...)
	byDay, dayFirst := parseAny(date, "2 1 2006")
	byMonth, monthFirst := parseAny(date, "1 2 2006")
	switch {
	case dayFirst && monthFirst && !byDay.Equal(byMonth) && r.dayFirst == r.monthFirst:
		return day, refuse("", "could have the day or the month first", "write the date as "+byDay.Format(time.DateOnly)+" or "+byMonth.Format(time.DateOnly))
	case dayFirst && (!monthFirst || r.dayFirst):
		day, ok = byDay, true
	case monthFirst:
		day, ok = byMonth, true
	}
	if half != "" {
		clock += half + "M"
	}
	at, timed := parseAny(clock, clockLayouts...)
	wall := time.Date(day.Year(), day.Month(), day.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), time.UTC)
	if clock == "" && endOfDay {
		wall = wall.AddDate(0, 0, 1)
	}
	offset, _ := time.ParseDuration(sign + "0" + hours + "h0" + minutes + "m")
	switch {
	case !ok || clock != "" && !timed || utc == "Z" && sign != "":
		return day, refuse("", "is not a date and time of the calendar, with a year of four digits", timeFix)
	case !strings.HasPrefix(strings.ToUpper(day.Weekday().String()), weekday):
		return day, refuse("", "falls on a "+day.Weekday().String(), "correct the date or the day of the week")
	case utc != "" || sign != "":
		return wall.Add(-offset), nil
	case r.Zone == nil:
		return day, refuse("", "has no time zone", timeFix+", or give --time-zone")
	}
	return inZone(wall, r.Zone, clock == "")
}

// inZone finds the one instant at which a zone's clocks show wall, given as UTC. time.Date would pick silently
// where there are two or none, which is right only for the start of a day.
func inZone(wall time.Time, zone *time.Location, startOfDay bool) (time.Time, *Error) {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.Add(-24*time.Hour)), offsetAt(wall.Add(24*time.Hour))
	first, second := wall.Add(-before), wall.Add(-after)
	firstFits, secondFits := offsetAt(first) == before, offsetAt(second) == after
	switch {
	case firstFits && secondFits && before != after && !startOfDay:
		return first, refuse("", fmt.Sprintf("happens twice in %s, as the clocks go back", zone),
			fmt.Sprintf("write %s or %s", first.In(zone).Format(time.RFC3339), second.In(zone).Format(time.RFC3339)))
	case secondFits && !firstFits:
		return second, nil
	case firstFits || startOfDay:
		return first, nil
	}
	return first, refuse("", fmt.Sprintf("never happens in %s, as the clocks go forward", zone), "write a time before or after the change")
}
