package main

import (
	"go/ast"
	"go/parser"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A snippet is Go code in a page: a whole program, or else statements.
type snippet struct {
	page    string
	line    int
	heading string
	code    string
	// inTable marks an expression that shows a spelling. It is compiled, but not run.
	inTable bool
}

func readPages(folder string) (all []snippet, err error) {
	paths, err := filepath.Glob(filepath.Join(folder, "docs", "*.md"))
	if err != nil {
		return nil, err
	}
	for _, path := range append(paths, filepath.Join(folder, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		all = append(all, extract(filepath.Base(path), string(text))...)
	}
	return all, nil
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// extract finds a page's Go blocks, and the code in the columns of its tables that are headed "Kurumi".
func extract(page, text string) (found []snippet) {
	var heading, language string
	fenced := false
	column := -1
	for i, line := range strings.Split(text, "\n") {
		info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		cells := strings.Split(line, "|")
		switch {
		case isFence:
			fenced = !fenced
			language = info
			if language == "go" {
				found = append(found, snippet{page: page, line: i + 2, heading: heading})
			}
		case fenced:
			if language == "go" {
				found[len(found)-1].code += line + "\n"
			}
		case strings.HasPrefix(line, "#"):
			heading = strings.TrimLeft(line, "# ")
		case !strings.HasPrefix(line, "|"):
			column = -1
		case column < 0:
			column = slices.Index(cells, " Kurumi ")
		case column < len(cells):
			for _, span := range codeSpan.FindAllStringSubmatch(cells[column], -1) {
				found = append(found, snippet{page: page, line: i + 1, code: statement(span[1]), inTable: true})
			}
		}
	}
	return found
}

// statement discards the value of an expression that cannot stand alone.
func statement(code string) string {
	expression, err := parser.ParseExpr(code)
	if _, isCall := expression.(*ast.CallExpr); err != nil || isCall {
		return code + "\n"
	}
	return "_ = " + code + "\n"
}
