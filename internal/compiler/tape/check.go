package tape

import (
	"errors"
	"fmt"
	"slices"
)

// checker follows a program as an evaluator would, and notes which block writes each
// cell of memory and which value each tile of scratch space holds.
type checker struct {
	*Program
	writes []write        // by cell
	tiles  map[int]*value // by slot, in the present loop
}

// write says that a cell is set in the given block, counted from 1. The
// row is −1 unless a loop sets it row by row.
type write struct {
	block, row int
}

// check panics unless every cell is written once and before it is read, and every
// loop reads rows that are ready.
func (p *Program) check() {
	if err := p.verify(); err != nil {
		panic(fmt.Sprintf("tape: %v, in\n%v", err, p))
	}
}

func (p *Program) verify() error {
	const beforehand = -1
	c := checker{Program: p, writes: make([]write, p.memory)}
	for _, v := range append([]*value{{length: p.inputs, storage: inMemory}}, p.presets...) {
		if err := c.write(v, beforehand, false); err != nil {
			return fmt.Errorf("a constant %w", err)
		}
	}
	for i, b := range p.blocks {
		c.tiles = map[int]*value{}
		for _, t := range b.tasks {
			if err := c.task(t, b, i+1); err != nil {
				return fmt.Errorf("%s of block %d %w", t.name(), i+1, err)
			}
		}
	}
	if err := c.read(p.result, len(p.blocks)+1, nil); err != nil {
		return fmt.Errorf("the result %w", err)
	}
	return nil
}

func (c *checker) task(t *task, b block, number int) error {
	if t.rows != b.tasks[0].rows || t.rows > 0 && (b.tile < 1 || b.chunks < 1 || b.chunks*b.tile > roundUp(t.rows, b.tile)) {
		return errors.New("does not fit its loop")
	}
	for i, arg := range t.args {
		byRows := t.rows > 0 && !t.kernel.readsWhole(i) && arg.length > 1
		if byRows && arg.length != t.rows {
			return fmt.Errorf("reads %d elements in a loop of %d", arg.length, t.rows)
		}
		// Scalar code runs in order. A loop has made only the rows that it is at.
		ready := func(cell, row int) bool { return t.rows == 0 || byRows && cell == row }
		if err := c.read(arg, number, ready); err != nil {
			return err
		}
	}
	switch {
	case t.out == nil:
	case t.rows > 0 && t.out.length != t.rows:
		return fmt.Errorf("writes %d elements in a loop of %d", t.out.length, t.rows)
	case t.out.storage == inTile && t.out.slot+b.tile > c.scratch:
		return errors.New("writes outside the scratch space")
	}
	return errors.Join(c.write(t.out, number, t.rows > 0), c.write(t.total, number, false))
}

func (c *checker) cells(v *value) ([]write, error) {
	if v.slot < 0 || v.slot+v.length > len(c.writes) {
		return nil, errors.New("lies outside the memory")
	}
	return c.writes[v.slot:][:v.length], nil
}

// read verifies a read in a block. ready says whether a cell of v, which that same
// block wrote as the given row, can be read yet.
func (c *checker) read(v *value, block int, ready func(cell, row int) bool) error {
	if v.storage == inTile && c.tiles[v.slot] != v {
		return errors.New("reads a tile that holds another value")
	}
	if v.storage != inMemory {
		return nil
	}
	cells, err := c.cells(v)
	for i, w := range cells {
		if w.block == 0 || w.block == block && !ready(i, w.row) {
			return errors.New("reads a value before it is complete")
		}
	}
	return err
}

func (c *checker) write(v *value, block int, byRows bool) error {
	switch {
	case v == nil:
		return nil
	case v.storage == inTile:
		c.tiles[v.slot] = v
		return nil
	case v.storage != inMemory:
		return errors.New("writes to a constant")
	}
	cells, err := c.cells(v)
	if slices.ContainsFunc(cells, func(w write) bool { return w.block != 0 }) {
		return errors.New("writes over another value")
	}
	for i := range cells {
		cells[i] = write{block, -1}
		if byRows {
			cells[i].row = i
		}
	}
	return err
}
