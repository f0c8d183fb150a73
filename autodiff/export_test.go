package autodiff

// CompileLiteral is Compile without any rewrite that changes the arithmetic.
func CompileLiteral(output Expr, inputs ...Expr) (*Program, error) {
	return newCompiler(inputs, true).withGradient(output)
}
