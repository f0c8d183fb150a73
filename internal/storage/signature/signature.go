// Package signature names a binary file from its first bytes, so that an error can say what it is.
package signature

import "strings"

// The first bytes of two containers.
const (
	Gzip = "\x1f\x8b"
	Zip  = "PK\x03\x04"
)

// Size is the most bytes that [Name] reads. It reaches the signature of a tar archive.
const Size = 265

// formats are the files that people take for tables or for draws. Each signature has a
// byte that no header would, so that a column may be named PAR1.
var formats = []struct {
	offset          int
	signature, name string
}{
	{0, "PAR1\x15", "a Parquet file"},
	{0, "ARROW1\x00", "an Arrow or Feather file"},
	{0, "FEA1\x00", "a Feather file"},
	{0, "CDF\x01", "a netCDF file"},
	{0, "CDF\x02", "a netCDF file"},
	{0, "CDF\x05", "a netCDF file"},
	{0, "\x89HDF", "a netCDF or HDF5 file"},
	{0, "\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password"},
	{0, "SQLite format 3\x00", "an SQLite database"},
	{0, "X\n\x00\x00\x00", "an .rds file of R"},
	{4, "\nX\n\x00\x00\x00", "an .RData file of R"},
	{0, "$FL2@(#)", "an SPSS file"},
	{0, "$FL3@(#)", "an SPSS file"},
	{0, "<stata_dta>", "a Stata file"},
	{12, "\xc2\xea\x81\x60", "a SAS file"},
	{0, "HEADER RECORD*******LIB", "a SAS transport file"},
	{0, "MATLAB 5.0 MAT-file", "a MATLAB file"},
	{0, "MATLAB 7.3 MAT-file", "a MATLAB file"},
	{0, "\x93NUMPY", "a NumPy array"},
	{0, "\x80\x04\x95", "a Python pickle"},
	{0, "\x80\x05\x95", "a Python pickle"},
	{0, "%PDF-", "a PDF document"},
	{0, "\x89PNG", "a picture"},
	{0, "\xff\xd8\xff", "a picture"},
	{4, "1AY&SY", "compressed with bzip2"},
	{0, "\xfd7zXZ", "compressed with xz"},
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd"},
	{0, "7z\xbc\xaf", "a 7z archive"},
	{257, "ustar\x00", "a tar archive"},
	{257, "ustar  \x00", "a tar archive"},
	{0, Gzip, "compressed with gzip"},
	{0, Zip, "a workbook or a zip archive"},
}

// Name returns words that can follow "this is", or "" for text and for a format that it does not know.
func Name(head string) string {
	for _, f := range formats {
		if strings.HasPrefix(head[min(f.offset, len(head)):], f.signature) {
			return f.name
		}
	}
	return ""
}
