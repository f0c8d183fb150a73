package syntax

// Operands returns the expressions directly under one, in the order of the source. Do not change the list.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Logical:
		return []Expr{e.Left, e.Right}
	case *Conditional:
		return []Expr{e.Condition, e.Then, e.Else}
	case *Index:
		list := []Expr{e.Base}
		for _, s := range e.Subscripts {
			for _, part := range [...]Expr{s.Index, s.From, s.To} {
				if part != nil {
					list = append(list, part)
				}
			}
		}
		return list
	case *Field:
		return []Expr{e.Base}
	case *Array:
		return e.Elements
	case *Row:
		return e.Elements
	case *Tuple:
		return e.Elements
	default:
		return nil
	}
}
