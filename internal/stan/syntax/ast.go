package syntax

import "github.com/kurumi-mcmc/kurumi/internal/stan/types"

// Program is a parsed program. Fields marked "checked", here and in the nodes, are set by package check.
type Program struct {
	// Functions are in the order of the source. Forward declarations are among them, but nothing refers to those.
	Functions []*Function
	// Blocks holds the statements of each block from [Data] on. A block's own variables are its outermost declarations.
	Blocks [GeneratedQuantities + 1][]Stmt
	// Slots counts the variables outside functions. Checked.
	Slots int
	// Text is the source with each #include replaced by its file, so it parses to the same program by itself.
	Text string
	// Included has the file that each name after an #include led to.
	Included map[string]File
}

// Declarations returns the outermost declarations of a block, in order.
func (p *Program) Declarations(b Block) []*Declaration {
	var own []*Declaration
	for _, s := range p.Blocks[b] {
		if d, ok := s.(*Declaration); ok {
			own = append(own, d)
		}
	}
	return own
}

// Block is one of the parts of a program.
type Block uint8

// The blocks, in the order in which a program has them.
const (
	Functions Block = iota
	Data
	TransformedData
	Parameters
	TransformedParameters
	Model
	GeneratedQuantities
)

var blockNames = [...]string{
	"functions", "data", "transformed data", "parameters", "transformed parameters", "model", "generated quantities",
}

// String spells the block as a program does.
func (b Block) String() string { return blockNames[b] }

// Node is the place of a node in the source.
type Node struct{ At Pos }

// Pos returns where a node starts or, for an operator, where its symbol is.
func (n *Node) Pos() Pos { return n.At }

// Function is a function that the program defines.
type Function struct {
	Node
	Name   string
	Params []*Variable
	Result types.Type
	// Body is nil in a forward declaration.
	Body Stmt
	// Slots counts the arguments, which come first, and the local variables. Checked.
	Slots int
}

// Variable is a declared variable, a function's argument or a loop's variable.
type Variable struct {
	Node
	Name string
	// Type is checked for a loop's variable, and parsed for the others.
	Type types.Type
	// DataOnly is the qualifier `data` of an argument.
	DataOnly bool
	// Block is where it is declared. Checked.
	Block Block
	// Global says that it is an outermost variable of a block other than the model. Checked.
	Global bool
	// Slot is unique within its function or, outside functions, within the program. Checked.
	Slot int
}

// SizedType is the type in a declaration.
type SizedType struct {
	Node
	Kind types.Kind
	// Dims are the sizes of the array, if it is one.
	Dims []Expr
	// Sizes are those of the vector or matrix, one for each of its axes. A square matrix has the same node twice.
	Sizes []Expr
	// Constraint is the type's keyword if that is not the name of its Kind, as in "simplex" or "cov_matrix".
	Constraint Constraint
	// Lower, Upper, Offset and Multiplier are nil unless given. Each is a scalar, or has the whole type.
	Lower, Upper, Offset, Multiplier Expr
	// Fields are those of a tuple.
	Fields []*SizedType
}

// Constraint is the keyword of a constrained vector or matrix.
type Constraint string

// The constraints.
const (
	Unconstrained          Constraint = ""
	Ordered                Constraint = "ordered"
	PositiveOrdered        Constraint = "positive_ordered"
	Simplex                Constraint = "simplex"
	UnitVector             Constraint = "unit_vector"
	SumToZeroVector        Constraint = "sum_to_zero_vector"
	SumToZeroMatrix        Constraint = "sum_to_zero_matrix"
	CholeskyFactorCorr     Constraint = "cholesky_factor_corr"
	CholeskyFactorCov      Constraint = "cholesky_factor_cov"
	CorrMatrix             Constraint = "corr_matrix"
	CovMatrix              Constraint = "cov_matrix"
	ColumnStochasticMatrix Constraint = "column_stochastic_matrix"
	RowStochasticMatrix    Constraint = "row_stochastic_matrix"
)

// Type returns the type without its sizes and constraints.
func (s *SizedType) Type() types.Type {
	t := types.Type{Kind: s.Kind, Dims: len(s.Dims)}
	for _, field := range s.Fields {
		t.Fields = append(t.Fields, field.Type())
	}
	return t
}

// Callee is the overload that a call resolves to.
type Callee struct {
	// Function is the program's own function, or nil for a built-in one.
	Function *Function
	// Name is the full name. It ends in _lpdf or _lpmf even where the program has _lupdf, _lupmf or ~.
	Name string
	// Signature is that of the call itself for a function that takes a function, which is a Param of Kind Function.
	Signature types.Signature
	// Unnormalized says that the program lets constants be dropped, by _lupdf, _lupmf or ~.
	Unnormalized bool
}

// Expr is an expression. Parentheses leave no node, and neither does the promotion of int to real.
type Expr interface {
	Pos() Pos
	Type() types.Type
	SetType(t types.Type)
	typed() *Typed
}

// Typed is the part that all expressions share.
type Typed struct {
	Node
	typ types.Type
	// height is the length of the longest path down from here.
	height int
}

func (e *Typed) typed() *Typed { return e }

// Type returns the type of the expression. Checked.
func (e *Typed) Type() types.Type { return e.typ }

// SetType records the type of the expression.
func (e *Typed) SetType(t types.Type) { e.typ = t }

// The expressions.
type (
	// Number is a literal. The parser sets its type: int, real or, for an imaginary one, complex.
	Number struct {
		Typed
		Value float64
	}
	// String is text in a [Message]. Its type is void.
	String struct {
		Typed
		Value string
	}
	// Name is a variable, or a function that is passed to another.
	Name struct {
		Typed
		Name     string
		Variable *Variable // checked
		Function *Function // checked
	}
	// Call applies a function or an operator. An operator has the Name of its function, such as add or int_divide.
	Call struct {
		Typed
		Name string
		// Operator is the symbol, if the program has one.
		Operator string
		Args     []Expr
		// Bar says that | follows the first argument.
		Bar    bool
		Callee Callee // checked
	}
	// Logical is && or ||, which evaluate Right only if they need it.
	Logical struct {
		Typed
		And         bool
		Left, Right Expr
	}
	// Conditional is `Condition ? Then : Else`.
	Conditional struct {
		Typed
		Condition, Then, Else Expr
	}
	// Target is `target()`.
	Target struct{ Typed }
	// Index is `Base[...]`.
	Index struct {
		Typed
		Base       Expr
		Subscripts []Subscript
	}
	// Field is `Base.1`, with Number counted from 0.
	Field struct {
		Typed
		Base   Expr
		Number int
	}
	// Array is `{a, b}`.
	Array struct {
		Typed
		Elements []Expr
	}
	// Row is `[a, b]`: a row vector of scalars, perhaps of none, or a matrix of row vectors.
	Row struct {
		Typed
		Elements []Expr
	}
	// Tuple is `(a, b)`. On the left of an assignment it unpacks.
	Tuple struct {
		Typed
		Elements []Expr
	}
)

// Subscript is one index. With an Index, an int or an array of them, it picks elements.
// Otherwise it is the range From:To, in which an end that is nil is open.
type Subscript struct {
	Index, From, To Expr
}

// Stmt is a statement.
type Stmt interface{ Pos() Pos }

// The statements.
type (
	// Declaration declares one variable, with a Value or none. `real a, b;` is two of them, which share their Sized.
	Declaration struct {
		Node
		Variable *Variable
		Sized    *SizedType
		Value    Expr
	}
	// Assignment sets Left: a [Name], an [Index] or [Field] of such a place, or a [Tuple] of places.
	Assignment struct {
		Node
		Left, Value Expr
		// Operation is set in a compound assignment. It is the value to assign, and its Args are Left and Value.
		Operation *Call
	}
	// Increment is `target += Value` or `jacobian += Value`. A container is summed.
	Increment struct {
		Node
		Jacobian bool
		Value    Expr
	}
	// Tilde is `y ~ name(...)`. Density has y as its first argument and, once checked, an _lpdf or _lpmf as its Callee.
	Tilde struct {
		Node
		Density    *Call
		Truncation *Truncation
	}
	// CallStmt calls a function that returns nothing.
	CallStmt struct {
		Node
		Call *Call
	}
	// Message is print, reject or fatal_error, as Verb says.
	Message struct {
		Node
		Verb string
		Args []Expr
	}
	// If has an Else that is nil unless given.
	If struct {
		Node
		Condition  Expr
		Then, Else Stmt
	}
	// While is `while (Condition) Body`.
	While struct {
		Node
		Condition Expr
		Body      Stmt
	}
	// For is `for (Variable in From:To) Body`.
	For struct {
		Node
		Variable *Variable
		From, To Expr
		Body     Stmt
	}
	// ForEach is `for (Variable in Container) Body`. It goes through a matrix column by column.
	ForEach struct {
		Node
		Variable  *Variable
		Container Expr
		Body      Stmt
	}
	// Scope is statements in braces, which may be those of a profile. A lone semicolon is an empty one.
	Scope struct {
		Node
		Body []Stmt
	}
	// Break leaves a loop.
	Break struct{ Node }
	// Continue starts a loop's next turn.
	Continue struct{ Node }
	// Return has a Value that is nil in a void function.
	Return struct {
		Node
		Value Expr
	}
)

// Truncation is `T[Lower, Upper]`, in which either may be nil.
type Truncation struct {
	Node
	Lower, Upper Expr
	// LCDF and LCCDF take a bound, and then the distribution's parameters. LCDF is set if there
	// is an Upper, and LCCDF if there is only a Lower. Checked.
	LCDF, LCCDF *Callee
	// Mass is the _lpmf at Lower, which is set if the distribution is discrete and has an overload for it. Checked.
	Mass *Callee
}
