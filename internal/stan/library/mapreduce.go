package library

import "github.com/kurumi-mcmc/kurumi/internal/stan/value"

func init() { section(defineMapReduce) }

// Neither function cuts up its work: the compiled model spreads long loops over threads by itself.
func defineMapReduce() {
	defineAt("reduce_sum reduce_sum_static", "function, any[*][], int => real", func(s site) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			requirePositive(s.name, "the grain size", m.Number(args[1].Cells[0]))
			terms := args[0].Shape[0]
			if terms == 0 {
				return value.Scalar(0)
			}
			return s.called(args[2:], args[0], intValue(1), intValue(terms))
		}
	})
	defineAt("map_rect", "function, vector, vector[], data real[,], data int[,] => vector", func(s site) Call {
		return func(_ value.Machine, args []value.Value) value.Value {
			shared, own, reals, ints := args[0], args[1], args[2], args[3]
			jobs := own.Shape[0]
			matchSizes(s.name, "the number of jobs", jobs, "the rows of real data", reals.Shape[0])
			matchSizes(s.name, "the number of jobs", jobs, "the rows of integer data", ints.Shape[0])
			var results []value.Cell
			for i := range jobs {
				results = append(results, s.function.Call(shared, own.At(i), reals.At(i), ints.At(i)).Cells...)
			}
			return value.Vector(results)
		}
	})
}
