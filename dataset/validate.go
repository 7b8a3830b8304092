package dataset

import (
	"fmt"
	"math"
)

// FromDense returns a set with a row for each row of values, and a value in it for each of the schema's
// columns: a probability from 0 to 1, the level from 1 of an ordered field, or a word's count. NaN is missing.
// A schema without a Kind is Binary, and one without Columns has as many as the first row.
func FromDense(values [][]float64, schema Schema) (*Set, error) {
	if len(values) == 0 {
		return nil, ErrEmpty
	}
	if schema.Kind == "" {
		schema.Kind = Binary
	}
	if schema.Columns == 0 {
		schema.Columns = len(values[0])
	}
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	set := &Set{Schema: schema, Rows: make([]Row, len(values))}
	levels := schema.countOrderedLevels()
	for i, row := range values {
		if len(row) != schema.Columns {
			return nil, fmt.Errorf("row %d has %d values, not %d", i+1, len(row), schema.Columns)
		}
		for column, value := range row {
			whole := schema.Kind == Counts || levels[column] > 0
			switch {
			case math.IsNaN(value) && schema.Kind == Binary:
				value = Missing
			case whole && !(value >= 0 && value < Missing && value == math.Trunc(value)):
				return nil, fmt.Errorf("row %d, column %d: %v is not a whole number from 0 to %d", i+1, column+1, value, Missing-1)
			case !whole && !(value >= 0 && value <= 1):
				return nil, fmt.Errorf("row %d, column %d: %v is not a probability from 0 to 1", i+1, column+1, value)
			case !whole:
				value = math.Round(value * On)
			}
			if value != 0 {
				set.Rows[i] = append(set.Rows[i], Cell{uint16(column), uint16(value)})
			}
		}
	}
	if err := set.Validate(); err != nil {
		return nil, err
	}
	return set, nil
}

// Validate checks the schema, and that the rows, labels, ids and measurements agree with it.
func (s *Set) Validate() error {
	if err := s.ValidateRows(s.Rows); err != nil {
		return err
	}
	for _, length := range []int{len(s.Labels), len(s.IDs), len(s.Blank)} {
		if length != 0 && length != s.Len() {
			return fmt.Errorf("the data has %d labels, ids or marks for %d rows", length, s.Len())
		}
	}
	levels := s.countOrderedLevels()
	for column, numbers := range s.Measurements {
		if column < 0 || column >= s.Columns || levels[column] == 0 || len(numbers) != s.Len() {
			return fmt.Errorf("the measurements of column %d are not one for each row of an ordered field", column+1)
		}
	}
	return nil
}

// ValidateRows checks the schema, and that rows agree with it.
func (s Schema) ValidateRows(rows []Row) error {
	if err := s.Validate(); err != nil {
		return err
	}
	groups := s.Groups()
	for i, row := range rows {
		if err := s.validateRow(row, groups); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return nil
}

func (s Schema) validateRow(row Row, groups []Group) error {
	previous := -1
	for _, cell := range row {
		switch column := int(cell.Column); {
		case column >= s.Columns:
			return fmt.Errorf("column %d is beyond the data's %d columns", column+1, s.Columns)
		case column <= previous:
			return fmt.Errorf("column %d follows column %d, but cells must ascend", column+1, previous+1)
		case cell.Value == 0 || s.Kind == Binary && cell.Value > On && cell.Value != Missing:
			return fmt.Errorf("column %d cannot hold %d: zeros are left out, and %d is on", column+1, cell.Value, On)
		}
		previous = int(cell.Column)
	}
	for _, group := range groups {
		for len(row) > 0 && int(row[0].Column) < group.Column {
			row = row[1:]
		}
		if !group.holdsOneLevel(row) {
			return fmt.Errorf("the %s field at column %d holds neither one of its %d levels nor Missing", group.Type, group.Column+1, group.Levels)
		}
	}
	return nil
}

// holdsOneLevel takes the cells from the group's column on.
func (g Group) holdsOneLevel(cells Row) bool {
	if g.Type == OrderedField {
		return len(cells) > 0 && int(cells[0].Column) == g.Column && (int(cells[0].Value) <= g.Levels || cells[0].Value == Missing)
	}
	cellCount := 0
	missing := 0
	for ; cellCount < len(cells) && int(cells[cellCount].Column) < g.Column+g.Levels; cellCount++ {
		if cells[cellCount].Value == Missing {
			missing++
		}
	}
	return missing == g.Levels || cellCount == 1 && cells[0].Value == On
}

// countOrderedLevels returns each column's number of levels if it is ordered, and otherwise 0.
func (s Schema) countOrderedLevels() []int {
	levels := make([]int, s.Columns)
	for _, group := range s.Groups() {
		if group.Type == OrderedField {
			levels[group.Column] = group.Levels
		}
	}
	return levels
}
