// Package display writes text and figures for people: lined up in a terminal, as the cells
// of a spreadsheet, as JSON, and as the name that a mistyped one was meant to be.
package display
