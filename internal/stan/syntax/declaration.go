package syntax

import (
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// typeWord is what the keyword of a type stands for.
type typeWord struct {
	kind types.Kind
	// fewest and most bound the number of sizes. A matrix that is given one is square.
	fewest, most int
}

var typeWords = map[string]typeWord{
	"int":                          {types.Int, 0, 0},
	"real":                         {types.Real, 0, 0},
	"complex":                      {types.Complex, 0, 0},
	"vector":                       {types.Vector, 1, 1},
	"row_vector":                   {types.RowVector, 1, 1},
	"matrix":                       {types.Matrix, 2, 2},
	"complex_vector":               {types.ComplexVector, 1, 1},
	"complex_row_vector":           {types.ComplexRowVector, 1, 1},
	"complex_matrix":               {types.ComplexMatrix, 2, 2},
	string(Ordered):                {types.Vector, 1, 1},
	string(PositiveOrdered):        {types.Vector, 1, 1},
	string(Simplex):                {types.Vector, 1, 1},
	string(UnitVector):             {types.Vector, 1, 1},
	string(SumToZeroVector):        {types.Vector, 1, 1},
	string(SumToZeroMatrix):        {types.Matrix, 2, 2},
	string(CholeskyFactorCorr):     {types.Matrix, 1, 1},
	string(CholeskyFactorCov):      {types.Matrix, 1, 2},
	string(CorrMatrix):             {types.Matrix, 1, 1},
	string(CovMatrix):              {types.Matrix, 1, 1},
	string(ColumnStochasticMatrix): {types.Matrix, 2, 2},
	string(RowStochasticMatrix):    {types.Matrix, 2, 2},
}

func (p *parser) atType() bool {
	return p.token.kind == wordToken && (p.at("array") || p.at("tuple") || typeWords[p.token.text].kind != types.Void)
}

// bareDeclarations appends a declaration of the data or parameters block, where there are no values.
func (p *parser) bareDeclarations(list []Stmt, block Block) []Stmt {
	if p.accept(";") {
		return list
	}
	if !p.atType() {
		fail(p.token.at, "expected a type or \"}\", found %s\nThe %s block has only declarations.", p.token, block)
	}
	start := len(list)
	list = p.declarations(list, true)
	for _, s := range list[start:] {
		if d := s.(*Declaration); d.Value != nil {
			fail(d.At, "a variable of the %s block cannot be given a value\nDeclare it in the transformed %[1]s block.", block)
		}
	}
	return list
}

// declarations appends one for each variable that shares a type.
func (p *parser) declarations(list []Stmt, constrained bool) []Stmt {
	sized := p.sizedType(constrained)
	typ := sized.Type()
	for more := true; more; more = p.accept(",") {
		typeEnd := p.previous
		v := &Variable{Type: typ}
		v.At, v.Name = p.newName("variable")
		if p.at("[") {
			p.refuseOldArray(sized, typeEnd, v.Name)
		}
		d := &Declaration{Node: v.Node, Variable: v, Sized: sized}
		if p.accept("=") {
			d.Value = p.expression()
		}
		list = append(list, d)
	}
	if p.atArrow() {
		refuseArrow(p.token.at)
	}
	p.semicolon("after the declaration")
	return list
}

func (p *parser) refuseOldArray(sized *SizedType, typeEnd token, name string) {
	at := p.token.at
	if len(sized.Dims) > 0 || typeEnd.text == "," {
		fail(at, "the sizes of an array come before its type, as in array[M, N] real %s", Abridge(name))
	}
	p.previous = typeEnd
	element := p.spelling(sized.At)
	p.sizes()
	fail(at, "sizes after the name of an array were removed in Stan 2.33\nWrite: array%s %s %s;\n%s",
		p.spelling(at), element, Abridge(name), updateAdvice)
}

const updateAdvice = "The stanc of Stan 2.32 updates a whole program, with --print-canonical."

// sizedType reads the type of a declaration. Only the outermost variables of a block may be constrained.
func (p *parser) sizedType(constrained bool) *SizedType {
	p.descend()
	defer p.ascend()
	s := &SizedType{Node: Node{p.token.at}}
	if p.accept("array") {
		s.Dims = p.sizes()
		if p.at("array") {
			fail(p.token.at, "an array of arrays has all its sizes in one list, as in array[M, N] real")
		}
	}
	if p.at("tuple") {
		s.Kind = types.Tuple
		p.tupleFields(func() { s.Fields = append(s.Fields, p.sizedType(constrained)) })
		return s
	}
	word, ok := typeWords[p.token.text]
	if !ok {
		p.expected("a type")
	}
	keyword := p.advance()
	s.Kind = word.kind
	if keyword.text != word.kind.String() {
		s.Constraint = Constraint(keyword.text)
	}
	if !constrained && (s.Constraint != Unconstrained || p.at("<")) {
		fail(keyword.at, "a local variable cannot be constrained\nDeclare it as a plain %s.", s.Kind)
	}
	if p.at("<") {
		p.bounds(s)
	}
	p.ownSizes(s, keyword, word)
	return s
}

// ownSizes reads the sizes of a vector or matrix.
func (p *parser) ownSizes(s *SizedType, keyword token, word typeWord) {
	if p.at("[") {
		if word.most == 0 {
			fail(p.token.at, "%s has no size\nAn array is declared as array[N] %[1]s.", keyword.text)
		}
		s.Sizes = p.sizes()
	}
	if len(s.Sizes) < word.fewest || len(s.Sizes) > word.most {
		fail(keyword.at, "%s takes %s", keyword.text, [...]string{1: "one size, as in " + keyword.text + "[N]",
			2: "its rows and columns, as in " + keyword.text + "[M, N]"}[word.most])
	}
	if len(s.Sizes) < s.Kind.Rank() {
		s.Sizes = append(s.Sizes, s.Sizes[0])
	}
	if p.at("<") {
		fail(p.token.at, "bounds come before sizes, as in vector<lower=0>[N]")
	}
}

func (p *parser) sizes() []Expr {
	p.expect("[", "and the sizes")
	list := p.expressions()
	p.closing("]", "after a size")
	return list
}

// bounds reads <lower=, upper=> or <offset=, multiplier=>, with either or both in any order.
func (p *parser) bounds(s *SizedType) {
	if s.Constraint != Unconstrained {
		fail(p.token.at, "%s takes no bounds, offset or multiplier", s.Constraint)
	}
	p.advance()
	for more := true; more; more = p.accept(",") {
		var bound *Expr
		switch p.token.text {
		case "lower":
			bound = &s.Lower
		case "upper":
			bound = &s.Upper
		case "offset":
			bound = &s.Offset
		case "multiplier":
			bound = &s.Multiplier
		default:
			p.expected("lower, upper, offset or multiplier")
		}
		word := p.advance()
		if *bound != nil {
			fail(word.at, "%s is given twice", word.text)
		}
		p.expect("=", "after "+word.text)
		*bound = p.binary(additive)
		affine := s.Offset != nil || s.Multiplier != nil
		if affine && s.Kind == types.Int {
			fail(word.at, "an int takes no offset or multiplier")
		}
		if affine && (s.Lower != nil || s.Upper != nil) {
			fail(word.at, "a type has either bounds, or an offset and multiplier, and not both")
		}
	}
	p.closing(">", "after a bound")
}

// tupleFields reads `tuple(a, b)` or `tuple(a,)`.
func (p *parser) tupleFields(field func()) {
	p.advance()
	p.expect("(", `after "tuple"`)
	field()
	p.expect(",", "after the first type of a tuple")
	for more := !p.at(")"); more; more = p.accept(",") {
		field()
	}
	p.closing(")", "in the types of a tuple")
}

// unsizedType reads the type of a function's argument or result.
func (p *parser) unsizedType(what string) types.Type {
	p.descend()
	defer p.ascend()
	var t types.Type
	if p.accept("array") {
		t.Dims = p.unsizedDims()
	}
	if p.at("tuple") {
		t.Kind = types.Tuple
		p.tupleFields(func() { t.Fields = append(t.Fields, p.unsizedType("a type")) })
		return t
	}
	word, ok := typeWords[p.token.text]
	if !ok {
		p.expected(what)
	}
	t.Kind = word.kind
	keyword := p.advance()
	if keyword.text != t.Kind.String() || p.at("<") {
		fail(keyword.at, "a function's arguments and result cannot be constrained\nWrite a plain %s.", t.Kind)
	}
	if p.at("[") {
		at := p.token.at
		t.Dims += p.unsizedDims()
		fail(at, "brackets after the type of an array were removed in Stan 2.33\nWrite: %s\n%s", Abridge(t.String()), updateAdvice)
	}
	return t
}

func (p *parser) unsizedDims() int {
	p.expect("[", `after "array"`)
	dims := 1
	for p.accept(",") {
		dims++
	}
	if !p.accept("]") {
		fail(p.token.at, "a function's arguments and result have no sizes\nWrite types such as vector, matrix and array[%s] real.",
			strings.Repeat(",", min(dims-1, 8)))
	}
	return dims
}
