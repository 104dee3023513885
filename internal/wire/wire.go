// Package wire turns values into bytes for another process of the same build, and back.
package wire

import (
	"bytes"
	"encoding/gob"
)

// Encode returns the bytes of a value.
func Encode[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(&value)
	return b.Bytes(), err
}

// Decode is the inverse of Encode.
func Decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
