package sparse

import "math/rand/v2"

// bordered joins some new indexes to all the others.
func (p *pattern) bordered(border int) *pattern {
	for range border {
		i := p.n
		for j := range i + 1 {
			p.join(i, j)
		}
	}
	return p
}

// twinned gives each index a leaf.
func (p *pattern) twinned() *pattern {
	n := p.n
	for i := range n {
		p.join(i, n+i)
	}
	return p
}

func blocks(count, size int) *pattern {
	p := &pattern{}
	for i := range count * size {
		for j := i / size * size; j <= i; j++ {
			p.join(i, j)
		}
	}
	return p
}

func nested(leaves, parents int) *pattern {
	p := &pattern{}
	for i := range leaves {
		p.join(i, leaves+i*parents/leaves)
	}
	return p
}

func crossed(first, second int, density float64) *pattern {
	p, random := &pattern{n: first + second}, rand.New(rand.NewPCG(1, 2))
	for i := range first {
		for j := range second {
			if random.Float64() < density {
				p.join(i, first+j)
			}
		}
	}
	return p
}

// departments ties each leaf to most of a border, and to one parent at random.
func departments(leaves, parents, border int) *pattern {
	p, random := crossed(leaves, border, 0.83), rand.New(rand.NewPCG(3, 4))
	for i := range leaves {
		p.join(i, leaves+border+random.IntN(parents))
	}
	return p
}

func band(n, width int) *pattern {
	p := &pattern{}
	for i := range n {
		for j := max(0, i-width); j <= i; j++ {
			p.join(i, j)
		}
	}
	return p
}

// coupled is a band, with a random walk tied to it at each step.
func coupled(steps, width int) *pattern {
	p := band(steps, width).twinned()
	for i := range steps - 1 {
		p.join(steps+i, steps+i+1)
	}
	return p
}

// grid is a square lattice, in which a share of the cells have a diagonal.
func grid(side int, share float64) *pattern {
	p, random := &pattern{}, rand.New(rand.NewPCG(5, 6))
	for i := range side * side {
		right, down := i%side < side-1, i/side < side-1
		if right {
			p.join(i, i+1)
		}
		if down {
			p.join(i, i+side)
		}
		if right && down && random.Float64() < share {
			across := random.IntN(2)
			p.join(i+across, i+side+1-across)
		}
	}
	return p
}

type shape struct {
	name string
	*pattern
}

// smallShapes can be checked by dense algebra.
func smallShapes() []shape {
	return []shape{
		{"diagonal8", blocks(8, 1)},
		{"arrow8+1", blocks(8, 1).bordered(1)},
		{"arrow8x2+3", blocks(8, 2).bordered(3)},
		{"arrow85+3", blocks(85, 1).bordered(3)},
		{"arrow200+12", blocks(200, 1).bordered(12)},
		{"arrow40x5+2", blocks(40, 5).bordered(2)},
		{"nested200/40+9", nested(200, 40).bordered(9)},
		{"crossed51x40+3", crossed(51, 40, 0.7).bordered(3)},
		{"crossed100x20", crossed(100, 20, 1)},
		{"crossed150x60", crossed(150, 60, 0.06)},
		{"departments180", departments(180, 14, 12)},
		{"band200/1", band(200, 1)},
		{"band200/1+2", band(200, 1).bordered(2)},
		{"band200/2+2", band(200, 2).bordered(2)},
		{"band200/4+2", band(200, 4).bordered(2)},
		{"band200/13+2", band(200, 13).bordered(2)},
		{"coupled100/1+2", coupled(100, 1).bordered(2)},
		{"coupled100/11+2", coupled(100, 11).bordered(2)},
		{"map11+2", grid(11, 0.9).twinned().bordered(2)},
		{"dense5", blocks(1, 5)},
		{"dense11", blocks(1, 11)},
		{"dense40", blocks(1, 40)},
		{"dense100", blocks(1, 100)},
	}
}

func largeShapes() []shape {
	return []shape{
		{"diagonal100000", blocks(100_000, 1)},
		{"arrow386+3", blocks(386, 1).bordered(3)},
		{"arrow386x2+3", blocks(386, 2).bordered(3)},
		{"arrow30000+1", blocks(30_000, 1).bordered(1)},
		{"arrow30000x2+12", blocks(30_000, 2).bordered(12)},
		{"nested100000/1000+3", nested(100_000, 1000).bordered(3)},
		{"departments1128", departments(1128, 14, 12)},
		{"band100000/1+2", band(100_000, 1).bordered(2)},
		{"band100000/1", band(100_000, 1)},
		{"band100000/2+2", band(100_000, 2).bordered(2)},
		{"band100000/13+2", band(100_000, 13).bordered(2)},
		{"coupled100000/1+2", coupled(100_000, 1).bordered(2)},
		{"map45+2", grid(45, 0.9).twinned().bordered(2)},
		{"grid100+2", grid(100, 0).twinned().bordered(2)},
		{"crossed2972x1128+3", crossed(2972, 1128, 0.022).bordered(3)},
		{"dense500", blocks(1, 500)},
		{"dense1200", blocks(1, 1200)},
	}
}
