package dist

import (
	"reflect"
	"runtime"
	"strings"
)

// isCustom reports whether the distribution, or one that it combines, has a density
// that was written outside this package. Its name then does not say what it is.
func (d Distribution) isCustom() (custom bool) {
	if d.Err() != nil {
		return false
	}
	here := reflect.TypeFor[Family]().PkgPath() + "."
	d.family.walk(d.args, func(f *Family, _ []Expr) {
		name := runtime.FuncForPC(reflect.ValueOf(f.LogDensity).Pointer()).Name()
		custom = custom || !strings.HasPrefix(name, here)
	})
	return custom
}
