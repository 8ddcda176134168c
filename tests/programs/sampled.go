// Writes a CPU profile and a heap profile of itself, with recursion, methods and inlined calls.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
)

type store struct{ kept [][]int }

func mix(n int) int { return n*n%1009 ^ n>>3 }

func (s *store) fill(size int) {
	numbers := make([]int, size)
	for i := range numbers {
		numbers[i] = mix(i + size)
	}
	sort.Ints(numbers)
	if size%7 == 0 {
		s.kept = append(s.kept, numbers)
	}
}

func descend(s *store, depth int) {
	if depth > 0 {
		descend(s, depth-1)
	}
	s.fill(2000 + depth)
}

func main() {
	runtime.MemProfileRate = 4096
	cpu, _ := os.Create("cpu.pb.gz")
	heap, _ := os.Create("heap.pb.gz")
	s := &store{}
	pprof.StartCPUProfile(cpu)
	for i := 0; i < 400; i++ {
		descend(s, 10)
	}
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.WriteHeapProfile(heap)
	runtime.KeepAlive(s)
}
