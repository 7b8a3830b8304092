package export

import (
	"slices"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// PublicSet returns a copy of set with the learned fields and the labels only: no ids, and no trace of other columns.
// It returns nil for nil.
func PublicSet(set *dataset.Set) *dataset.Set {
	if set == nil {
		return nil
	}
	public := *set
	public.IDs = nil
	public.Schema = stripUnusedFields(set.Schema)
	return &public
}

// PublicModel returns a copy of m that names no file, and no column other than the learned fields and the label.
func PublicModel(m *sbn.Model) *sbn.Model {
	public := run.NewSavedModel(m).Anonymize()
	public.Schema = stripUnusedFields(m.Schema)
	return public
}

func stripUnusedFields(schema dataset.Schema) dataset.Schema {
	schema.Fields = slices.DeleteFunc(slices.Clone(schema.Fields), func(field dataset.Field) bool {
		return field.Role != dataset.Learned && field.Role != dataset.Label && field.Role != dataset.Frequency
	})
	return schema
}
