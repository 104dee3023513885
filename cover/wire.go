package cover

import (
	"encoding/binary"
	"errors"
)

// draftList is rows in a job. All the jobs of a round have the same rows, so they are encoded once,
// and as plain numbers, which is several times as fast as gob's own way.
type draftList struct {
	drafts  []*draft
	columns int
	encoded []byte
}

// GobEncode writes the number of columns, then each cell plus one, all as varints.
func (l *draftList) GobEncode() ([]byte, error) {
	if l.encoded == nil {
		l.encoded = binary.AppendUvarint(make([]byte, 0, 8+len(l.drafts)*l.columns), uint64(l.columns))
		for _, d := range l.drafts {
			for _, v := range d.cells[:l.columns] {
				l.encoded = binary.AppendUvarint(l.encoded, uint64(v+1))
			}
		}
	}
	return l.encoded, nil
}

// GobDecode reads what GobEncode wrote.
func (l *draftList) GobDecode(data []byte) error {
	numbers := make([]int32, 0, len(data))
	for len(data) > 0 {
		v, n := binary.Uvarint(data)
		if n <= 0 {
			break
		}
		numbers, data = append(numbers, int32(v)-1), data[n:]
	}
	if len(data) > 0 || len(numbers) == 0 || numbers[0] < 0 || (len(numbers)-1)%int(numbers[0]+1) != 0 {
		return errors.New("the rows are cut short")
	}
	l.columns = int(numbers[0] + 1)
	drafts := make([]draft, (len(numbers)-1)/l.columns)
	for i := range drafts {
		drafts[i].cells = numbers[1+i*l.columns:][:l.columns]
		l.drafts = append(l.drafts, &drafts[i])
	}
	return nil
}

// indexed returns the rows, ready to be tested against tuples.
func (l *draftList) indexed(m *model) []*draft {
	if l == nil {
		return nil
	}
	for _, d := range l.drafts {
		if d.values == nil && m.words > 0 {
			m.index(d)
		}
	}
	return l.drafts
}
