// Package report describes a fit in one HTML file: the findings first, then the summary and plots.
//
//	err := report.Save("report.html", tr, report.Options{Title: "Sales by store"})
//
// The file has no scripts and loads nothing, so it can be mailed or archived. Its size is bounded:
// of a large model it shows the worst elements and an overview of each variable.
package report
