package explain

import "example.com/fabialab/sbn"

// maxMembers is the number of members that a Topic lists.
const maxMembers = 5

// A Topic describes a unit by its top columns and, for an upper unit, its top members.
type Topic struct {
	Unit    string   `json:"unit"`
	Layer   int      `json:"layer"`
	Columns []Column `json:"columns"`
	Members []string `json:"members,omitempty"`
}

// ListTopics returns a topic with at most maxColumns columns for each of m's units.
func ListTopics(m *sbn.Model, maxColumns int) []Topic {
	topics := []Topic{}
	ranker := NewRanker(m)
	for layer := 1; layer <= m.Depth(); layer++ {
		patterns := m.Patterns(layer)
		for position, id := range m.IDs(layer) {
			unit := sbn.Unit{Layer: layer, ID: id}
			topic := Topic{Unit: UnitName(unit), Layer: layer, Columns: ranker.TopColumns(patterns[position], maxColumns)}
			for _, member := range TopMembers(m, unit, maxMembers) {
				topic.Members = append(topic.Members, UnitName(member.Unit))
			}
			topics = append(topics, topic)
		}
	}
	return topics
}
