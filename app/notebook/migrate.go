package notebook

import (
	"slices"
	"strconv"
	"strings"
)

const (
	format1OfferID      = "format1"
	format1AnswerPrefix = "answer "
	format1PinPrefix    = "pin "
)

// A Format1Store is the storage of format 1, which all labs at one origin shared.
// Migration copies from it, because packs that are already handed out still read it. Entries keep their keys.
type Format1Store struct {
	Student string `json:"student"`
	// Answers has the keys "answer CONTENT_HASH", and Pins has "pin UNIX_MILLISECONDS".
	Answers map[string]string   `json:"answers"`
	Pins    map[string]Snapshot `json:"pins"`
}

// migrateMatching returns the entries that format 1 showed in a lab.
func (s Format1Store) migrateMatching(outline Outline) Work {
	work := NewWork(outline.Lab)
	work.Student = s.Student
	for _, q := range outline.Questions {
		key := format1AnswerPrefix + q.ContentHash
		if s.Answers[key] != "" {
			work.Answers[key] = Answer{QuestionID: q.ID, Wording: q.Wording, Lesson: q.Lesson, Text: s.Answers[key]}
		}
	}
	for key, snapshot := range s.Pins {
		if slices.Contains(outline.LessonTitles, snapshot.Lesson) {
			work.Pins[key] = migratePin(key, snapshot)
		}
	}
	return work
}

// migrateUnclaimed returns the entries that none of claimed holds, such as answers to questions that were reworded since.
func (s Format1Store) migrateUnclaimed(claimed []Work) Work {
	work := NewWork(Lab{Title: "An earlier version of FABIA Lab"})
	for key, text := range s.Answers {
		if text != "" {
			work.Answers[key] = Answer{QuestionID: strings.TrimPrefix(key, format1AnswerPrefix), Text: text}
		}
	}
	for key, snapshot := range s.Pins {
		work.Pins[key] = migratePin(key, snapshot)
	}
	for _, other := range claimed {
		for key := range other.Answers {
			delete(work.Answers, key)
		}
		for key := range other.Pins {
			delete(work.Pins, key)
		}
	}
	return work
}

func migratePin(key string, snapshot Snapshot) Pin {
	snapshot.Time, _ = strconv.ParseInt(strings.TrimPrefix(key, format1PinPrefix), 10, 64) // it only orders the pins
	return Pin{Snapshot: snapshot}
}
