package autodiff

// CompileLiteral is Compile without any rewrite that changes the arithmetic.
func CompileLiteral(output Expr, inputs ...Expr) (*Program, error) {
	return newCompiler(inputs, true).withGradient(output)
}

// WasCareful reports whether the evaluator has had to run the careful program.
func (e *Evaluator) WasCareful() bool { return e.careful != nil }
