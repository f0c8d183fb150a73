package ir

// An operation is all that the analyses know about an [Op].
type operation struct {
	name  string
	arity int
	// shape checks the arguments, and returns the lengths of the result's axes.
	shape func(n *Node) (Axes, error)
	// flow says what becomes of an axis of an argument.
	flow      func(n *Node, arg, axis int) Flow
	linearity linearity
}

const variadic = -1

func elementwise(name string, arity int, l linearity) operation {
	return operation{name, arity, commonShape, mapsAll, l}
}

var table = [NumOps]operation{
	Invalid: {"Invalid", 0, leafShape, nil, nonlinear},
	Const:   {"Const", 0, leafShape, nil, nonlinear},
	Input:   {"Input", 0, leafShape, nil, nonlinear},
	Tunable: {"Tunable", 0, leafShape, nil, nonlinear},

	Add:              elementwise("Add", 2, linear),
	Sub:              elementwise("Sub", 2, linear),
	Neg:              elementwise("Neg", 1, linear),
	Mul:              elementwise("Mul", 2, bilinear),
	MulOrZero:        elementwise("MulOrZero", 2, bilinear),
	Div:              elementwise("Div", 2, linearInFirst),
	Where:            elementwise("Where", 3, linearInRest),
	Pow:              elementwise("Pow", 2, nonlinear),
	Max:              elementwise("Max", 2, nonlinear),
	Min:              elementwise("Min", 2, nonlinear),
	Less:             elementwise("Less", 2, nonlinear),
	LessEq:           elementwise("LessEq", 2, nonlinear),
	Eq:               elementwise("Eq", 2, nonlinear),
	LogAddExp:        elementwise("LogAddExp", 2, nonlinear),
	Atan2:            elementwise("Atan2", 2, nonlinear),
	Abs:              elementwise("Abs", 1, nonlinear),
	Floor:            elementwise("Floor", 1, nonlinear),
	Sqrt:             elementwise("Sqrt", 1, nonlinear),
	Exp:              elementwise("Exp", 1, nonlinear),
	Expm1:            elementwise("Expm1", 1, nonlinear),
	Log:              elementwise("Log", 1, nonlinear),
	Log1p:            elementwise("Log1p", 1, nonlinear),
	Log1mExp:         elementwise("Log1mExp", 1, nonlinear),
	Softplus:         elementwise("Softplus", 1, nonlinear),
	Sigmoid:          elementwise("Sigmoid", 1, nonlinear),
	Sin:              elementwise("Sin", 1, nonlinear),
	Cos:              elementwise("Cos", 1, nonlinear),
	Tan:              elementwise("Tan", 1, nonlinear),
	Asin:             elementwise("Asin", 1, nonlinear),
	Acos:             elementwise("Acos", 1, nonlinear),
	Atan:             elementwise("Atan", 1, nonlinear),
	Sinh:             elementwise("Sinh", 1, nonlinear),
	Cosh:             elementwise("Cosh", 1, nonlinear),
	Tanh:             elementwise("Tanh", 1, nonlinear),
	Erf:              elementwise("Erf", 1, nonlinear),
	Erfc:             elementwise("Erfc", 1, nonlinear),
	LogNormalCDF:     elementwise("LogNormalCDF", 1, nonlinear),
	Lgamma:           elementwise("Lgamma", 1, nonlinear),
	Digamma:          elementwise("Digamma", 1, nonlinear),
	LogBesselI0:      elementwise("LogBesselI0", 1, nonlinear),
	LogGammaRatio:    elementwise("LogGammaRatio", 2, nonlinear),
	LogBeta:          elementwise("LogBeta", 2, nonlinear),
	LogGammaP:        elementwise("LogGammaP", 2, nonlinear),
	LogGammaQ:        elementwise("LogGammaQ", 2, nonlinear),
	LogSkewNormalCDF: elementwise("LogSkewNormalCDF", 2, nonlinear),
	LogBetaI:         elementwise("LogBetaI", 3, nonlinear),
	Map:              elementwise("Map", 1, nonlinear),

	Rename:    {"Rename", 1, renameShape, mapsAll, linear},
	Broadcast: {"Broadcast", 1, broadcastShape, mapsAll, linear},
	Expand:    {"Expand", 2, expandShape, mapsAll, linear},
	Arrange:   {"Arrange", variadic, arrangeShape, arrangeFlow, linear},
	Reshape:   {"Reshape", 1, reshapeShape, reshapeFlow, linear},
	Concat:    {"Concat", variadic, concatShape, concatFlow, linear},
	StackCols: {"StackCols", variadic, stackShape, mapsAll, linear},
	At:        {"At", 1, atShape, atFlow, linear},
	Slice:     {"Slice", 1, sliceShape, sliceFlow, linear},
	Gather:    {"Gather", 2, gatherShape, gatherFlow, linearInFirst},
	Choose:    {"Choose", 2, chooseShape, chooseFlow, linearInFirst},
	Update:    {"Update", 2, updateShape, updateFlow, linear},
	Diagonal:  {"Diagonal", 1, onSquare(1), onFirst(Maps), linear},
	Diag:      {"Diag", 1, diagShape, mapsAll, linear},

	Count:        {"Count", 1, scalarShape, always(Reduces), nonlinear},
	Sum:          {"Sum", 1, scalarShape, always(Reduces), linear},
	Largest:      {"Largest", 1, scalarShape, always(Reduces), nonlinear},
	SumAlong:     {"SumAlong", 1, reducedShape, reduceFlow, linear},
	LargestAlong: {"LargestAlong", 1, reducedShape, reduceFlow, nonlinear},
	LogSumExp:    {"LogSumExp", 1, reducedShape, reduceFlow, nonlinear},
	CumSum:       {"CumSum", 1, cumulativeShape, cumulativeFlow, linear},

	MatMul:      {"MatMul", 2, productShape, productFlow, bilinear},
	Cholesky:    {"Cholesky", 1, onSquare(2), scansAll, nonlinear},
	LogDet:      {"LogDet", 1, onSquare(0), onFirst(Reduces), nonlinear},
	SolveLower:  {"SolveLower", 2, solveShape, solveFlow(Scans), linearInRest},
	SolveLowerT: {"SolveLowerT", 2, solveShape, solveFlow(Mixes), linearInRest},
	Solve:       {"Solve", 2, solveShape, solveFlow(Mixes), linearInRest},
	Det:         {"Det", 1, onSquare(0), onFirst(Reduces), nonlinear},
	Eigen:       {"Eigen", 1, eigenShape, always(Mixes), nonlinear},
	MatExp:      {"MatExp", 1, onSquare(2), always(Mixes), nonlinear},
	Scatter:     {"Scatter", 2, scatterShape, always(Mixes), linearInFirst},

	State:           {"State", 1, stateShape, mapsAll, linear},
	Row:             {"Row", 1, rowShape, rowFlow, linear},
	Scan:            {"Scan", variadic, scanShape, scanFlow, linear},
	ODE:             {"ODE", variadic, odeShape, odeFlow, nonlinear},
	MarkovLogSum:    {"MarkovLogSum", 3, markovShape, markovFlow, nonlinear},
	MarkovPosterior: {"MarkovPosterior", 3, markovShape, markovFlow, nonlinear},

	Compose:     {"Compose", variadic, composedShape, always(Maps), linear},
	IfHuge:      {"IfHuge", variadic, fallbackShape, fallbackFlow, nonlinear},
	IfNotFinite: {"IfNotFinite", variadic, fallbackShape, fallbackFlow, nonlinear},
	Func:        {"Func", 1, scalarShape, always(Mixes), nonlinear},
	VectorFunc:  {"VectorFunc", 1, givenShape, always(Mixes), nonlinear},
}
