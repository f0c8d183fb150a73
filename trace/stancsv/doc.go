// Package stancsv exchanges draws with Stan, as the CSV files that CmdStan
// writes: one for each chain.
//
// [ReadFiles] makes a trace of CmdStan's output, for package diagnostics.
// [WriteFiles] writes any trace so that cmdstanpy, and the other readers of
// that format, take it for CmdStan's.
package stancsv
