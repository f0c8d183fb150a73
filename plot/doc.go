// Package plot draws fits and their checks, to PNG, SVG and PDF.
//
// Each picture is one call on a trace or on plain slices. It returns a [Figure], which keeps any
// mistake until it is saved:
//
//	err := plot.Trace(tr).Save("trace.png")
//
// Names choose what to show: a variable ("beta") or one element ("beta[2]"). With no names, a
// picture shows the parameters. Whatever it leaves out (draws that are not finite, far tails,
// elements or draws for which there is no room) it says in a note underneath. Files do not grow
// with the length of the chains.
//
// Text is never read as markup. SVG leaves it to the viewer's fonts. PNG and PDF have Latin, Greek
// and Cyrillic built in; for any other character they try [Figure.Font], then the system's fonts,
// and failing those spell it out as \u5207.
package plot
