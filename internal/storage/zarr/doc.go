// Package zarr has the part of the Zarr version 2 format that traces need: array
// metadata with xarray's dimension names, chunk names, and number and text encodings.
// It also reads whole arrays that other programs wrote, in version 2 or 3.
package zarr
