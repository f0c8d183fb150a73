package trace

// Data is a named input of a model, such as a predictor or a response.
type Data struct {
	Name string
	Dims []Dim
	// Values has the elements in row-major order.
	Values []float64
	// Integer marks whole numbers, such as positions in a dimension.
	Integer bool
}
