package table

import "fmt"

// origin says where each row came from.
type origin struct {
	// numbers holds each row's line or first index; nil if that is the row itself.
	numbers  []int
	fromFile bool
}

func (o origin) number(row int) int {
	if row < 0 || row >= len(o.numbers) {
		return row
	}
	return o.numbers[row]
}

func (o origin) where(row int) string {
	if o.fromFile {
		return fmt.Sprintf("line %d", o.number(row))
	}
	return fmt.Sprintf("row %d", o.number(row))
}

func (o origin) pick(rows []int) origin {
	numbers := make([]int, len(rows))
	for i, row := range rows {
		numbers[i] = o.number(row)
	}
	return origin{numbers, o.fromFile}
}

// pick gathers rows of a slice that may be absent.
func pick[T any](all []T, rows []int) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}
