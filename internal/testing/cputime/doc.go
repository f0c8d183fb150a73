// Package cputime measures the processor time that benchmarks are scored by.
package cputime
