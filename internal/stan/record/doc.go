// Package record records a program's operations, and turns them into vector expressions.
package record
