package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

// maxMemberColumns is the number of columns shown for each member of an upper unit.
const maxMemberColumns = 5

type topicsResult struct {
	Topics []explain.Topic `json:"topics"`
	kind   dataset.Kind
}

func newTopicsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "topics MODEL",
		Short: "Print each unit's top words or strongest fields, and what the upper units group",
		Args:  requireArgument("a model file"),
	}
	var maxColumns int
	addFlags(cmd, option.Integer("top", "10", "how many words or fields to show for a unit", &maxColumns, 1, 1000))
	return setResultHandler(cmd, func(args []string) (topicsResult, error) {
		saved, err := openModel(args[0])
		if err != nil {
			return topicsResult{}, err
		}
		return topicsResult{explain.ListTopics(saved.Model, maxColumns), saved.Schema.Kind}, nil
	})
}

func (r topicsResult) printText() {
	if len(r.Topics) == 0 {
		printf("The model has no hidden units: it treats its columns as independent.\n")
	}
	columnsByUnit := map[string][]explain.Column{}
	for i, topic := range r.Topics {
		if i == 0 {
			printf("Layer 1\n")
		} else if topic.Layer > r.Topics[i-1].Layer {
			printf("\nLayer %d, with the units of layer %d that each one groups\n", topic.Layer, topic.Layer-1)
		}
		columnsByUnit[topic.Unit] = topic.Columns
		printf("%-8s %s\n", topic.Unit, r.formatColumns(topic.Columns))
		for _, member := range topic.Members {
			columns := columnsByUnit[member]
			printf("    %-8s %s\n", member, r.formatColumns(columns[:min(maxMemberColumns, len(columns))]))
		}
	}
}

func (r topicsResult) formatColumns(columns []explain.Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = prose.QuoteIfControl(column.Effect)
		if column.Effect != column.Name {
			names[i] += fmt.Sprintf(" (%.1f)", max(column.Weight, -column.Weight))
		} else if r.kind == dataset.Binary {
			names[i] += fmt.Sprintf(" (%+.1f)", column.Weight)
		}
	}
	return strings.Join(names, ", ")
}
