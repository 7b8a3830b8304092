package read_test

import (
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

// FuzzFiles checks that any bytes give an error or a sound data set, as training data and as test data.
func FuzzFiles(f *testing.F) {
	seeds := []string{
		cleanTable, "Title\n\na;b\n0,5;yes\n1;no\nTotal;1\n", "0 1\n1 0\n", "label,1x1,1x2,2x1,2x2\n3,0,255,9,0\n",
		"1 1:2 3:1\n2\n", "2\n3\n2\n1 1 2\n2 3 1\n", "Green tea, 緑茶 and cake\nmilk's tea\n",
		encodeIDX([]byte{0, 1, 2, 255}, 1, 2, 2), encodeNpy("<f4", "True", "2, 2", []float32{0, 1, .5, 0}),
		"tea,jam\njam\njam,tea,egg\n", "order,item\n1,tea\n1,jam\n2,egg\n", "a,b,c\nx;y,Agree,$1.5\ny,Disagree,\n,Neutral,7\n", "doc,a,b,c\nx,0,0,3\ny,5,0,0\nz,0,2,0\n",
		"@relation r\n@attribute a {x,y}\n@attribute b real\n@data\n{0 y}\n'x',2\n", `{"a":[1,2],"b":{"c":"d e"}}` + "\n{}\n",
		"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3\n", "ResponseId,Q1\nResponse ID,Tea?\nR1,Yes\nR2,No\n",
		encodeGrayPNG(2, 0, 1, 2, 3), encodeZip("train.csv", "0,1\n", "test.csv", "1,1\n"),
	}
	for i, seed := range seeds {
		f.Add([]byte(seed), []byte(seed), uint8(i%2))
	}
	f.Fuzz(func(t *testing.T, train, test []byte, choice uint8) {
		name := []string{"data.csv", "data"}[choice%2]
		form := []dataset.Form{"", "", "", dataset.Table, dataset.Baskets, dataset.CountTable, dataset.Text, ""}[choice/2%8]
		types := []map[string]dataset.FieldType{nil, {"1": "binary"}, {"2": "category"}, {"2": "ordered"}}[choice/64]
		data, err := read.Files([]read.File{read.Bytes(name, train)}, read.Options{Limits: smallLimits, As: form, Types: types})
		if err != nil {
			return
		}
		assertValid(t, data.Set)
		o := read.Options{Limits: smallLimits, Like: &data.Set.Schema}
		data, err = read.Files([]read.File{read.Bytes(name, test)}, o)
		if err == nil {
			assertValid(t, data.Set)
		}
	})
}

func assertValid(t *testing.T, set *dataset.Set) {
	t.Helper()
	if err := set.Validate(); err != nil || set.Len() == 0 {
		t.Fatalf("%d rows: %v", set.Len(), err)
	}
	for _, row := range set.Rows {
		set.Record(row)
	}
}

// FuzzCodebook checks that any codebook gives an error or a valid data set.
func FuzzCodebook(f *testing.F) {
	const table = "id,a,b,ink_x,ink_y,n\nr1,low,1.5,1,0,2\nr2,high,7,0,1,1\nr3,mid,-9,0,1,3\nr4,,2,1,0,0\n"
	f.Add("a,learned,ordered,low | mid,high\nb,,ordered,,-9\nn,frequency\n")
	f.Add("a,,binary,low|mid|high|(blank),,mid\nink_x,,category,x|y|z,,x,,ink\nink_y,,category,x|y|z,,y,,ink\n")
	f.Add("a,,binary,0|y|1,,0,,group\n") // found by fuzzing
	f.Add("a,,binary,,,,i\nn,,count\nid,text\n")
	f.Fuzz(func(t *testing.T, rows string) {
		files := []read.File{newFile("t.csv", table), newFile("c.csv", "column,role,type,levels,missing,on,separator,group\n"+rows)}
		if data, err := read.Files(files, read.Options{Limits: smallLimits}); err == nil {
			assertValid(t, data.Set)
		}
	})
}
