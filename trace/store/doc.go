// Package store keeps traces on disk, as Zarr folders that ArviZ opens.
//
// [Save] and [Load] move a whole trace between memory and disk. [Open] reads a
// store of any size piece by piece, even while chains are adding to it. [Create]
// and [Group.Writer] fill one draw by draw.
//
// A crash or a failed write never spoils what was committed, and every number
// is checked against a checksum each time it is read. docs/traces.md describes
// the format.
package store
