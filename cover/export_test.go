package cover

import "testing"

// PartitionEverything makes even a small problem go through the rounds that a large one does.
func PartitionEverything(t *testing.T) {
	partition, round := partitionWork, roundWork
	partitionWork, roundWork = 0, 1
	t.Cleanup(func() { partitionWork, roundWork = partition, round })
}
