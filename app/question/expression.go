package question

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Reference names a reading, as in {{EXPERIMENT.rival.NAME}}.
type Reference struct {
	// Experiment is empty for the run on screen.
	Experiment string `json:"experiment"`
	// Run is 1 for the rival in a race, and otherwise 0.
	Run  int    `json:"run"`
	Name string `json:"name"`
}

// ParseReference splits "EXPERIMENT.rival.NAME", of which only NAME is required.
func ParseReference(path string) Reference {
	parts := strings.Split(strings.TrimSpace(path), ".")
	reference := Reference{Name: parts[len(parts)-1]}
	parts = parts[:len(parts)-1]
	if len(parts) > 0 && parts[len(parts)-1] == "rival" {
		reference.Run = 1
		parts = parts[:len(parts)-1]
	}
	reference.Experiment = strings.Join(parts, ".")
	return reference
}

// A Lookup returns a reading as the page prints it, or an error that says why there is none.
type Lookup func(Reference) (string, error)

// An Expression is a sum of products of numbers and readings.
type Expression []Operand

// An Operand is a constant or a reading, with the operator before it.
type Operand struct {
	Operator string     `json:"operator"`
	Constant float64    `json:"constant,omitempty"`
	Reading  *Reference `json:"reading,omitempty"`
}

var operators = []string{"+", "-", "*", "/"}

// ParseExpression reads operands and operators separated by spaces, since an experiment's name may contain "-".
func ParseExpression(text string) (Expression, error) {
	tokens := append([]string{"+"}, strings.Fields(text)...)
	var expression Expression
	for pair := range slices.Chunk(tokens, 2) {
		if len(pair) < 2 || !slices.Contains(operators, pair[0]) {
			return nil, fmt.Errorf(`%.60q is not a number, a reading, or several joined by " + ", " - ", " * " or " / "`, text)
		}
		operand := Operand{Operator: pair[0]}
		constant, err := ParseNumber(pair[1])
		if err == nil {
			operand.Constant = constant
		} else {
			operand.Reading = new(ParseReference(pair[1]))
		}
		expression = append(expression, operand)
	}
	return expression, nil
}

// References returns the readings that the expression uses.
func (e Expression) References() []Reference {
	var references []Reference
	for _, operand := range e {
		if operand.Reading != nil {
			references = append(references, *operand.Reading)
		}
	}
	return references
}

// Evaluate computes the expression from the readings as printed, which are the values that the student had.
func (e Expression) Evaluate(lookup Lookup) (float64, error) {
	var sum, product float64
	for _, operand := range e {
		value, err := operand.evaluate(lookup)
		if err != nil {
			return 0, err
		}
		switch operand.Operator {
		case "+":
			sum += product
			product = value
		case "-":
			sum += product
			product = -value
		case "*":
			product *= value
		case "/":
			if value == 0 {
				return 0, errors.New("the expected value divides by zero")
			}
			product /= value
		}
	}
	return sum + product, nil
}

func (o Operand) evaluate(lookup Lookup) (float64, error) {
	if o.Reading == nil {
		return o.Constant, nil
	}
	text, err := lookup(*o.Reading)
	if err != nil {
		return 0, err
	}
	return ParseNumber(text)
}
