package ir

// Op is an operation. Its comment names the [Attrs] that it uses; x is its first argument.
// Negative positions count from the end.
type Op uint8

// The operations.
const (
	// Leaves.

	Invalid Op = iota // holds the mistake Err
	Const             // Data, on Axes
	Input             // a variable called Name, on Axes
	Tunable           // a value that each evaluator may set, at first Data

	// Elementwise operations, of arguments that have one shape or are scalars.

	Add
	Sub
	Neg
	Mul
	MulOrZero
	Div
	Where
	Pow
	Max
	Min
	Less
	LessEq
	Eq
	LogAddExp
	Atan2
	Abs
	Floor
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Log1mExp
	Softplus
	Sigmoid
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Erf
	Erfc
	LogNormalCDF
	Lgamma
	Digamma
	LogBesselI0
	LogGammaRatio
	LogBeta
	LogGammaP
	LogGammaQ
	LogSkewNormalCDF
	LogBetaI
	Map // Go.F

	// Operations that move elements.

	Rename    // x, with the names of Axes
	Broadcast // x, a scalar repeated to the lengths Ints
	Expand    // x, a scalar repeated to the shape of a second argument
	Arrange   // x, transposed and repeated: axis k is axis Ints[2k+1] of argument Ints[2k]
	Reshape   // x, row by row, with the lengths Ints, of which one may be −1
	Concat    // scalars and vectors end to end
	StackCols // a matrix of the given columns
	At        // x at the positions Ints of the axes from Axis on
	Slice     // x from Ints[0] up to Ints[1] along Axis
	Gather    // x along Axis at each position in a constant index
	Choose    // x[…, index[…]] for a constant index
	Update    // x, with a second argument at the positions Ints of the first axes
	Diagonal  // of a square matrix
	Diag      // the matrix with the diagonal x

	// Reductions.

	Count        // of all elements
	Sum          // of all elements
	Largest      // of all elements
	SumAlong     // Axis
	LargestAlong // Axis
	LogSumExp    // along Axis
	CumSum       // along Axis

	// Linear algebra.

	MatMul      // the sum over the last axis of one argument and the first of the other
	Cholesky    // the lower factor
	LogDet      // the log of the absolute determinant
	SolveLower  // L⁻¹·b
	SolveLowerT // L'⁻¹·b
	Solve       // A⁻¹·b
	Det         // the determinant
	Eigen       // of a symmetric matrix: its vectors as columns, and its values as one more
	MatExp      // the matrix exponential
	Scatter     // the sums of a vector's elements by an index, of length Ints[0]

	// Recursions. A step is an expression of placeholders, which its scan binds.

	State           // stands for the state of Scan, which starts as the argument
	Row             // stands for each row of the argument in turn, in Scan
	Scan            // of the initial state, State, the inputs, their Rows, and the step
	ODE             // of its [ODEParts], by its [Solver]
	MarkovLogSum    // of the initial and transition probabilities and the log emissions
	MarkovPosterior // of the same

	// Operations that hold Go functions.

	Compose     // what Go.Expand returns for the arguments
	IfHuge      // the first argument, or Go.Expand of all if the second is huge
	IfNotFinite // the first argument, or Go.Expand of all if it is not finite
	Func        // Go.Scalar of a vector
	VectorFunc  // Go.Vector of a vector, of length Ints[0]

	// NumOps is the number of operations.
	NumOps
)

// String returns the operation's name.
func (op Op) String() string { return table[op].name }

// IsElementwise reports whether the operation is a function of single numbers.
func (op Op) IsElementwise() bool { return Add <= op && op <= Map }
