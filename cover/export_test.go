package cover

import "testing"

// GrowAllPairs makes even a model with few constraints go through growPairs.
func GrowAllPairs(t *testing.T) {
	many := manyConstrained
	manyConstrained = 0
	t.Cleanup(func() { manyConstrained = many })
}

// PartitionEverything makes even a small problem go through the rounds that a large one does.
func PartitionEverything(t *testing.T) {
	partition, round := partitionWork, roundWork
	partitionWork, roundWork = 0, 1
	t.Cleanup(func() { partitionWork, roundWork = partition, round })
}
