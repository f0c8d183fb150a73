// Package reliability has only tests. They check, from end to end and with default
// options, the promises that docs/reliability.md makes.
//
// Each has a short form. The flag -seeds gives the long one, and -first moves it to other seeds.
package reliability
