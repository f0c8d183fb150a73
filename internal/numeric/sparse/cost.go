package sparse

// Costs are nanoseconds for one factorisation, one pullback and four solves, fitted to the benchmarks.
const (
	fixedCost    = 60
	diagonalCost = 1.5  // for each column, whatever its block
	productCost  = 0.02 // for a multiplication and addition within a product of matrices
)

// memoryCost is for the slots beyond those that stay in the second cache.
func memoryCost(slots int) float64 { return 0.6 * float64(max(0, slots-1<<15)) }

// columnCost is for a single column with so many rows below the diagonal.
func columnCost(below int) float64 {
	k := float64(below)
	return 8 + k*(2+0.6*k)
}

func supernodeCost(width, below int) float64 {
	w, k := float64(width), float64(below)
	return 100 + w*(60+1.5*k+0.8*w) + k*(3+0.7*k) + productCost*w*(1.5*k*k+1.5*k*w+w*w/2)
}

func batchCost(lanes, shared, own int) float64 {
	s, p := float64(shared), float64(own)
	pairs := p * (s + (p+1)/2)
	lane := s*(0.5+2*productCost*s) + 2*p + 0.9*pairs
	return 40 + s*(20+s) + 40*p + 20*pairs + float64(lanes)*lane
}

// leastColumnCost is less than a column costs in any block.
func leastColumnCost(below int) float64 {
	k := float64(below)
	return diagonalCost + k*(0.5+1.5*productCost*k)
}

// leastCliqueCost is less than a column and the columns of all its rows cost.
func leastCliqueCost(below int) float64 {
	k := float64(below)
	return leastColumnCost(below) + productCost*k*k*k/2.5
}
