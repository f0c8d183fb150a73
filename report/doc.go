// Package report describes a fit in one HTML file: the findings, the fit over its data, the
// estimates, and last the sampler's diagnostics.
//
//	err := report.Save("report.html", tr, report.Options{Regression: regression.Describe("sales.csv")})
//
// The data are shown for a formula's fit, and for any model that is given as [Options.Fit].
//
// The file has no scripts and loads nothing, so it can be mailed or archived. Its size is bounded:
// of many rows it shows a sample, and of a large model the worst elements and an overview of each variable.
package report
