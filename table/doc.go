// Package table holds named columns of data, built from Go slices or read from
// CSV and TSV as people save them.
//
// A [Column] can be taken as numbers or as categories. It remembers the line
// that each row came from, so that an error can point into the file. Tables and
// columns never change once made, and are safe for concurrent use.
package table
