package autodiff

// CompileLiteral is Compile without any rewrite that changes the arithmetic.
func CompileLiteral(output Expr, inputs ...Expr) (*Program, error) {
	return newCompiler(inputs, true).withGradient(output)
}

// UsedFallback reports whether the evaluator has had to run the stable fallback.
func (e *Evaluator) UsedFallback() bool { return e.stable != nil }
