// Package durable writes files so that a crash leaves each one whole, either old
// or new, and so that a writer that has been replaced can change nothing.
//
// Both follow from one rule: a file is written and synced in the writer's own
// [Stage], a folder, and only then renamed into place. Taking the folder away
// makes every later rename fail. That needs no lock, which a paused process
// would hold for ever, and works between machines that share a file system.
package durable
