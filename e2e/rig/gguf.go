package rig

import (
	"bytes"
	"encoding/binary"
)

// The GGUF value types.
const (
	ggufUint32 uint32 = iota + 4
	ggufInt32
	ggufFloat32
	ggufBool
	ggufString
	ggufArray
)

// gguf builds a model file in version 3 of that format.
type gguf struct {
	fields, tensors, data   bytes.Buffer
	fieldCount, tensorCount uint64
}

func put[T any](into *bytes.Buffer, value T) {
	if err := binary.Write(into, binary.LittleEndian, value); err != nil {
		panic(err)
	}
}

func putString(into *bytes.Buffer, text string) {
	put(into, uint64(len(text)))
	into.WriteString(text)
}

func field[T any](g *gguf, key string, kind uint32, value T) {
	g.fieldCount++
	putString(&g.fields, key)
	put(&g.fields, kind)
	put(&g.fields, value)
}

func (g *gguf) text(key, value string) {
	field(g, key, ggufString, uint64(len(value)))
	g.fields.WriteString(value)
}

// list starts an array, whose items the caller then puts into fields.
func (g *gguf) list(key string, kind uint32, length int) {
	field(g, key, ggufArray, kind)
	put(&g.fields, uint64(length))
}

// tensor adds 32-bit weights. A row's bytes are a multiple of the alignment, so no padding is due.
func (g *gguf) tensor(name string, rows matrix) {
	g.tensorCount++
	shape := []uint64{uint64(len(rows[0])), uint64(len(rows))}
	if len(rows) == 1 {
		shape = shape[:1]
	}
	putString(&g.tensors, name+".weight")
	put(&g.tensors, uint32(len(shape)))
	put(&g.tensors, shape)
	put(&g.tensors, uint32(0))
	put(&g.tensors, uint64(g.data.Len()))
	for _, row := range rows {
		put(&g.data, row)
	}
}

func (g *gguf) bytes() []byte {
	const alignment = 32
	file := bytes.NewBufferString("GGUF")
	put(file, uint32(3))
	put(file, []uint64{g.tensorCount, g.fieldCount})
	file.Write(g.fields.Bytes())
	file.Write(g.tensors.Bytes())
	file.Write(make([]byte, -file.Len()&(alignment-1)))
	return append(file.Bytes(), g.data.Bytes()...)
}
