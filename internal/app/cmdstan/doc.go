// Package cmdstan stands in for CmdStan, under cmdstanpy, cmdstanr and brms.
//
// [Install] writes a folder that those clients take for an installation. Its tools, and each
// program that it "compiles", are copies of the running executable with a note at the end that
// says what they are. Such a copy finds its note with [Own], and does its job with [Cargo.Main].
package cmdstan
