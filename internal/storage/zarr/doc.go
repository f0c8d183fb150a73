// Package zarr has the part of the Zarr version 2 format that traces need: array
// metadata with xarray's dimension names, chunk names, number and text encodings,
// and a reader for whole arrays that other programs wrote.
package zarr
