// Package eager is the machine that computes each operation as it is applied.
//
// It compiles an operation's expression once for each shape of arguments, so no formula is
// written twice. For gradients it keeps a tape of the operations on tracked cells.
package eager
