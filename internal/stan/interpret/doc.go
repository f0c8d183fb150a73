// Package interpret runs a checked Stan program, on the machine that computes or on the one that records.
//
// The syntax tree is first turned into closures. While recording, a branch on a value that depends on
// parameters runs both ways, and what the two assign is merged. What cannot be recorded, such as
// a loop whose length depends on parameters, ends the run with [ErrUndecided].
package interpret
