package lesson

import _ "embed"

//go:embed glossary.md
var glossarySource []byte

// A Term is an entry of the glossary, which a link to #term-ID opens.
type Term struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	HTML  string `json:"html"`
}

func compileGlossary() ([]Term, error) {
	c := newCompiler("glossary.md", glossarySource)
	for _, part := range c.parseSections() {
		id, _ := part.heading.Attribute("id")
		c.course.Glossary = append(c.course.Glossary, Term{id.Value(c.source), c.extractText(part.heading), c.render(part.body...)})
	}
	c.checkReferences()
	return c.course.Glossary, c.errors.join()
}
