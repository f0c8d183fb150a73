// Package record turns the operations of a running Stan program into vector expressions.
//
// The program runs once, in order, with its data known and its parameters symbolic. A [Recorder]
// puts every use of an operation at one place in the source into a group, as one lane of a table.
// A [Builder] then lowers all the lanes of a group to one expression, so a loop costs a few
// nodes however long it is. Groups that depend on themselves are sums or recurrences,
// which become sparse products and scans.
package record
