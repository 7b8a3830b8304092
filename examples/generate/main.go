// Command generate writes the made-up survey of the example homework:
//
//	go run ./examples/generate > examples/survey.csv
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/stat/distuv"
)

const students = 1000

// The hidden causes, which are independent.
const (
	commuter = iota
	athlete
	nightOwl
	causes
)

var shares = [causes]float64{commuter: 0.4, athlete: 0.3, nightOwl: 0.45}

var (
	yesNo     = []string{"No", "Yes"}
	often     = []string{"Never", "Rarely", "Sometimes", "Often", "Always"}
	agreement = []string{"Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"}
)

// A question's log-odds rise by base, plus the effects of the causes that are on, from each level to the next.
type question struct {
	text    string
	levels  []string
	base    float64
	effects [causes]float64
}

var questions = []question{
	{"Has a travel pass", yesNo, -2, [causes]float64{commuter: 4}},
	{"Brings a packed lunch", often, -0.7, [causes]float64{commuter: 1.4}},
	{"Early classes are hard to reach", agreement, -1, [causes]float64{commuter: 1.3, nightOwl: 1}},
	{"Watches recorded lectures", often, -0.6, [causes]float64{commuter: 1.2}},
	{"Goes to evening events", often, 0.7, [causes]float64{commuter: -1.5}},
	{"Is in a sports club", yesNo, -2.5, [causes]float64{athlete: 4.5}},
	{"Uses the gym", often, -0.9, [causes]float64{athlete: 1.9}},
	{"Travels at weekends", often, -0.6, [causes]float64{athlete: 1.2}},
	{"Feels fit", agreement, -0.3, [causes]float64{athlete: 1.4}},
	{"Eats breakfast", often, 0.4, [causes]float64{athlete: 0.9, nightOwl: -1.3}},
	{"Studies after midnight", often, -1, [causes]float64{nightOwl: 1.9}},
	{"Drinks energy drinks", yesNo, -1.8, [causes]float64{nightOwl: 2.6}},
	{"The library closes too early", agreement, -0.6, [causes]float64{nightOwl: 1.4}},
	{"Likes coriander", agreement, 0.1, [causes]float64{}},
	{"Is left-handed", yesNo, -2.1, [causes]float64{}},
}

func main() {
	random := rand.New(rand.NewPCG(1, 0))
	rows := [][]string{{"Student id"}}
	for _, q := range questions {
		rows[0] = append(rows[0], q.text)
	}
	for student := range students {
		var on [causes]float64
		for cause, share := range shares {
			on[cause] = distuv.Bernoulli{P: share, Src: random}.Rand()
		}
		row := []string{fmt.Sprintf("S%04d", student+1)}
		for _, q := range questions {
			row = append(row, q.drawAnswer(on, random))
		}
		rows = append(rows, row)
	}
	if err := csv.NewWriter(os.Stdout).WriteAll(rows); err != nil {
		log.Fatal(err)
	}
}

func (q question) drawAnswer(on [causes]float64, random *rand.Rand) string {
	logOddsStep := q.base
	for cause, effect := range q.effects {
		logOddsStep += on[cause] * effect
	}
	odds := make([]float64, len(q.levels))
	for level := range odds {
		odds[level] = math.Exp(logOddsStep * float64(level))
	}
	return q.levels[int(distuv.NewCategorical(odds, random).Rand())]
}
