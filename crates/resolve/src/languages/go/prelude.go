// The built-in types through which a project's types flow. `rangeKey` and `rangeValue` are what a
// `range` loop yields; the latter is also what an index or a receive gives.
package prelude

type Slice[T any] interface {
	rangeKey() int
	rangeValue() T
}

type Map[K any, V any] interface {
	rangeKey() K
	rangeValue() V
}

type Channel[T any] interface {
	rangeKey() T
	rangeValue() T
}

type Seq[T any] interface {
	rangeKey() T
}

type Seq2[K any, V any] interface {
	rangeKey() K
	rangeValue() V
}

type Pointer[T any] interface {
	Load() T
	Swap(T) T
	Store(T)
	CompareAndSwap(T, T) bool
}

type string interface{}

type error interface {
	Error() string
}

func append[S any](slice S, items ...any) S
func min[T any](first T, others ...any) T
func max[T any](first T, others ...any) T
