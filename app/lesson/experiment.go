package lesson

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
)

// An Experiment is a button that starts a run.
type Experiment struct {
	Title string `json:"title"`
	// Query holds the parameters that the lesson names, each formatted as the page formats it.
	Query string `json:"query"`
	// Slow is the step to seek to, after which one step plays in slow motion. If it is nil, the whole run plays.
	Slow *int `json:"slow"`
	// Watch is the panel to scroll to on a small screen.
	Watch string `json:"watch"`
}

var panelNames = []string{"network", "samples", "earnings", "curves", "inspector"}

func (c *compiler) renderExperiment(f *fence) string {
	c.rejectNesting(f, experimentFence, answerFence)
	line := strings.Trim(string(c.source[f.settings.Start:f.settings.Stop]), "` \t\n")
	if f.titleText == "" || !strings.Contains(line, "=") {
		c.errors.add(f.Pos(), "an experiment needs a title, and on the next line URL parameters such as ?layers=50&steps=500")
		return ""
	}
	settings := c.parseSettings(f.settings.Start, line)
	settings.Del("lesson") // a pasted URL names the lesson that was open
	experiment := Experiment{Title: strings.TrimSpace(c.extractWording(f.title)), Query: settings.Encode()}
	// No reading can refer to an experiment by this default name, since a reading's names have no dot.
	name := fmt.Sprint(".", len(c.course.Experiments))
	for _, attribute := range f.attributes {
		key, value, _ := strings.Cut(attribute, "=")
		step, err := strconv.Atoi(value)
		switch {
		case namePattern.MatchString(attribute) && attribute != "#rival":
			name = attribute[1:]
		case key == "slow" && err == nil && step >= 0:
			experiment.Slow = &step
		case key == "watch" && slices.Contains(panelNames, value):
			experiment.Watch = value
		default:
			c.errors.add(f.Pos(), "an experiment's braces hold #NAME, slow=STEP or watch=%s, not %.40q", strings.Join(panelNames, "|"), attribute)
		}
	}
	if _, exists := c.course.Experiments[name]; exists {
		c.errors.add(f.Pos(), "two experiments are named %q", name)
	}
	c.course.Experiments[name] = experiment
	button := formatElement("button", formatElement("span", c.renderChildren(f.title)))
	return formatElement("section", button+formatElement("div", c.renderChildren(f)), "data-experiment", name)
}

// parseSettings validates a line of URL parameters, which may be a whole URL, and formats each as the page would.
func (c *compiler) parseSettings(offset int, line string) url.Values {
	// The page keeps the names of the user's classes and columns in the fragment.
	query := strings.Replace(line[strings.IndexByte(line, '?')+1:], "#", "&", 1)
	settings, err := url.ParseQuery(query)
	if err != nil {
		c.errors.add(offset, "these parameters are damaged: %w", err)
		return url.Values{}
	}
	parsed, err := link.Parse(query)
	if err != nil {
		c.errors.add(offset, "%w", err)
		return settings
	}
	values := parsed.Table().Values()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		// The page ignores unknown parameters, but in a lesson they are typos.
		value, exists := values[name]
		if !exists {
			c.errors.add(offset, "there is no option %.40q", name)
		}
		settings.Set(name, value)
	}
	// The teacher's files are "own" in a preview and "pack" in a pack, and the lesson must work in both.
	if parsed.Data == run.OwnData || parsed.Data == run.PackData {
		settings.Del("data")
	}
	if settings.Get("model") == run.OwnData {
		settings.Set("model", run.PackData)
	}
	// The data has been read by the time a lesson runs, and these options may name columns that a pack omits.
	for _, option := range parsed.ReadingTable() {
		settings.Del(option.Name)
	}
	data := settings.Get("data")
	if slices.Contains(run.ShippedData, data) && !slices.Contains(c.course.Data, data) {
		c.course.Data = append(c.course.Data, data)
	}
	return settings
}
