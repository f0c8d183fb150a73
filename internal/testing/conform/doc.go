// Package conform compares a Stan program's log density, gradient and values with CmdStan's.
//
// [CmdStan.Record] asks CmdStan once. Its [Answers] can be kept in a file, so that [Case.Compare] needs only Go.
package conform
