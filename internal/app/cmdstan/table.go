package cmdstan

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// readColumns returns the named columns of every row of a CSV file, whichever method wrote it.
func readColumns(path string, names []string) (rows [][]float64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table := csv.NewReader(file)
	table.Comment, table.ReuseRecord, table.TrimLeadingSpace = '#', true, true
	header, err := table.Read()
	if err != nil {
		return nil, fmt.Errorf("%s has no header: %w", path, err)
	}
	places := make(map[string]int, len(header))
	for place, name := range header {
		places[name] = place
	}
	wanted := make([]int, len(names))
	for i, name := range names {
		var found bool
		if wanted[i], found = places[name]; !found {
			return nil, fmt.Errorf("%s has no column for the parameter %s", path, name)
		}
	}
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) && len(rows) > 0 {
			return rows, nil
		} else if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s has no draws", path)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		row := make([]float64, len(names))
		for i, place := range wanted {
			if row[i], err = strconv.ParseFloat(strings.TrimSpace(cells[place]), 64); err != nil {
				line, _ := table.FieldPos(place)
				return nil, fmt.Errorf("%s, line %d: %s is %.40q, which is not a number", path, line, names[i], cells[place])
			}
		}
		rows = append(rows, row)
	}
}
