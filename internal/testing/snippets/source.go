package main

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"
)

//go:embed given.md
var givenPage string

// The headings of given.md, beside the names of pages.
const (
	everyPage   = "Every page"
	needsServer = ", which needs a server"
	runner      = "The runner"
)

// sources returns Go files by path. Each whole program has a folder. The fragments that
// can run are one more program, and the others are a package that nothing links.
func sources(snippets []snippet, imports map[string]string) (map[string]string, error) {
	given := map[string]snippet{}
	for _, s := range extract("given.md", givenPage) {
		given[s.heading] = s
	}
	files := map[string]string{
		"fragments/main.go": given[runner].code,
		"unrun/unrun.go":    "package unrun\nfunc add(string, func() error) {}\nfunc mustSucceed(error) {}\n",
	}
	for i, s := range snippets {
		if strings.Contains("\n"+s.code, "\npackage ") {
			files[fmt.Sprintf("program%d/main.go", i)] = s.position() + s.code
			continue
		}
		remote, isRemote := given[s.page+needsServer]
		folder, name := "fragments", "main"
		if isRemote || s.inTable {
			folder, name = "unrun", "unrun"
		}
		f := function{declared: map[string]bool{}, qualifiers: map[string]bool{}}
		for _, part := range []snippet{given[everyPage], given[s.page], remote, s} {
			if err := f.nest(part); err != nil {
				return nil, err
			}
		}
		// A fragment's mistakes are kept in its model, unless it is about to show them.
		if name == "main" && !strings.Contains(s.code, "m.Err()") {
			f.body.WriteString("trySampling(m)\n")
		}
		files[fmt.Sprintf("%s/snippet%d.go", folder, i)] = f.file(name, fmt.Sprint(s.page, ":", s.line), imports)
	}
	return files, nil
}

// position has the compiler blame the page for what follows.
func (s snippet) position() string { return fmt.Sprintf("//line %s:%d\n", s.page, s.line) }

// A function is fragments, each in the scope of those before.
type function struct {
	body  strings.Builder
	depth int
	// A qualifier is a name before a dot. One that is not declared is a package.
	declared, qualifiers map[string]bool
}

// nest adds a fragment. It uses each name that is declared, and checks each err that is assigned.
func (f *function) nest(s snippet) error {
	if s.code == "" {
		return nil
	}
	text := "package p\nfunc _() {\n" + s.position() + s.code + "}"
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				f.qualifiers[name.Name] = true
			}
		}
	}
	f.depth++
	f.body.WriteString("{\n")
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		start := positions.Position(statement.Pos())
		s.line = start.Line
		f.body.WriteString(s.position() + text[start.Offset:positions.Position(statement.End()).Offset])
		for _, name := range assigned(statement) {
			f.declared[name] = true
			if name == "err" {
				f.body.WriteString("; mustSucceed(err)")
			} else if name != "_" {
				f.body.WriteString("; _ = " + name)
			}
		}
		f.body.WriteString("\n")
	}
	return nil
}

func assigned(statement ast.Stmt) (names []string) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		for _, left := range s.Lhs {
			if name, ok := left.(*ast.Ident); ok {
				names = append(names, name.Name)
			}
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range values.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

func (f *function) file(name, label string, imports map[string]string) string {
	var text strings.Builder
	fmt.Fprintln(&text, "package", name)
	for _, qualifier := range slices.Sorted(maps.Keys(f.qualifiers)) {
		if path, ok := imports[qualifier]; ok && !f.declared[qualifier] {
			fmt.Fprintf(&text, "import %q\n", path)
		}
	}
	fmt.Fprintf(&text, "func init() { add(%q, func() error {\n%s%s\nreturn nil }) }\n", label, &f.body, strings.Repeat("}", f.depth))
	return text.String()
}
