package grade

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/question"
)

// maxFlags limits the flags of one report.
const maxFlags = 20

// A verification compares one report's results with their replays.
type verification struct {
	replays map[string]notebook.Replay
	flags   []string
	// isComparable has an entry for each query that the report has a result for.
	// It is true if the student had the replay's data and arithmetic.
	isComparable map[string]bool
}

func (v *verification) addFlag(format string, args ...any) {
	flag := fmt.Sprintf(format, args...)
	if len(v.flags) < maxFlags && !slices.Contains(v.flags, flag) {
		v.flags = append(v.flags, flag)
	}
}

func (v *verification) checkResult(c reportedResult, engine string) {
	replay := v.replays[c.query]
	name := fmt.Sprintf("“%s” with seed %d", c.title, c.Seed)
	difference := describeDifference(c.Runs, replay.Runs)
	isComparable := false
	switch {
	case replay.Error != "":
		v.addFlag("not checked: the replay of %s failed: %s", name, replay.Error)
	case c.RunKey != replay.RunKey:
		v.addFlag("not checked: %s was run on other data or settings", name)
	case difference == "":
		isComparable = true
	case c.Engine != engine:
		v.addFlag("edited, or run by another version of the lab: %s %s", name, difference)
	default:
		isComparable = true
		v.addFlag("edited: %s %s", name, difference)
	}
	v.isComparable[c.query] = v.isComparable[c.query] || isComparable
}

// describeDifference describes the first reproducible reading that differs, or returns "".
func describeDifference(reported, replayed []map[string]string) string {
	if len(reported) != len(replayed) {
		return fmt.Sprintf("has %d runs, and its replay %d", len(reported), len(replayed))
	}
	for run := range reported {
		for _, name := range lesson.ReproducibleReadings {
			value, isReported := reported[run][name]
			if isReported && value != replayed[run][name] {
				return fmt.Sprintf("has %s %.20s, and its replay %s", name, value, cmp.Or(replayed[run][name], "none"))
			}
		}
	}
	return ""
}

// lookUpReading returns a reading of the replay of query, unless the student may have seen another value in good faith.
func (v *verification) lookUpReading(query, title string, reference question.Reference) (string, error) {
	replay := v.replays[query]
	isComparable, isReported := v.isComparable[query]
	switch {
	case replay.Error != "":
		return "", fmt.Errorf("the replay of “%s” failed: %s", title, replay.Error)
	case isReported && !isComparable:
		return "", fmt.Errorf("the student's run of “%s” could not be reproduced", title)
	case reference.Run >= len(replay.Runs) || replay.Runs[reference.Run][reference.Name] == "":
		return "", fmt.Errorf("“%s” has no reading %s", title, reference.Name)
	case !isReported:
		v.addFlag("not run: the report has no finished “%s” with the student's seed", title)
	}
	return replay.Runs[reference.Run][reference.Name], nil
}

// findEdits describes each number and answer in a report's visible text that differs from its data.
// site/lessons/report.js writes the attributes that link the two.
func findEdits(document []byte, work notebook.Work) (edits []string) {
	tokenizer := html.NewTokenizer(bytes.NewReader(document))
	for tokenizer.Next() != html.ErrorToken && len(edits) < maxFlags {
		attributes := map[string]string{}
		for _, attribute := range tokenizer.Token().Attr {
			attributes[attribute.Key] = attribute.Val
		}
		subject, expected, isLinked := findLinkedValue(attributes, work)
		if !isLinked {
			continue
		}
		visible := ""
		if tokenizer.Next() == html.TextToken {
			visible = tokenizer.Token().Data
		}
		if !slices.Equal(strings.Fields(visible), strings.Fields(expected)) {
			edits = append(edits, fmt.Sprintf("%s reads %.30q, and the report's data has %.30q", subject, visible, expected))
		}
	}
	return edits
}

// findLinkedValue returns the value in work that an element with these attributes shows.
func findLinkedValue(attributes map[string]string, work notebook.Work) (subject, value string, isLinked bool) {
	if key, ok := attributes["data-answer-key"]; ok {
		return "an answer", work.Answers[key].Text, true
	}
	key, ok := attributes["data-run-key"]
	if !ok {
		return "", "", false
	}
	snapshot := work.Results[key].Snapshot
	if pin, isPin := work.Pins[key]; isPin {
		snapshot = pin.Snapshot
	}
	name := attributes["data-show"]
	run, _ := strconv.Atoi(attributes["data-rival"]) // absent for the main run
	if run >= 0 && run < len(snapshot.Runs) {
		value = snapshot.Runs[run][name]
	}
	return fmt.Sprintf("%.20s of %.60q", name, snapshot.Title), value, true
}
