// Package syntax parses the text of a Stan program into a tree.
//
// A mistake is an [*Error], which shows its line with a caret. A program that is over [MaxSize],
// [MaxDepth], [MaxIncludes] or [MaxIncludeDepth] is refused, so a walk of a tree may recurse freely.
package syntax
