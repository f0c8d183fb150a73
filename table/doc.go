// Package table holds named columns of data, built from Go slices or read from
// CSV, TSV and .xlsx as people save them, and from gzip.
//
// A [Column] can be taken as numbers or as categories. It remembers the line
// that each row came from, so that an error can point into the file. Tables and
// columns never change once made, and are safe for concurrent use.
package table
