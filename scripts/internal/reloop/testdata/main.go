// This program exercises every kind of function entry and exit in Go, and prints what it computes.
package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
)

// runIrreducibleLoop has a loop with two entries.
func runIrreducibleLoop(n int) (sum int) {
	if n%2 == 1 {
		goto odd
	}
even:
	sum = 3*sum + n
	n--
odd:
	sum ^= n
	n -= 2
	if n > 0 {
		goto even
	}
	return sum
}

func runNestedLoops(rows [][]int64) (sum int64) {
rows:
	for i, row := range rows {
		for j := len(row) - 1; j > 0; j-- {
			switch x := row[j] - row[j-1]; x & 7 {
			case 0:
				continue rows
			case 1, 2:
				sum += x
			case 3:
				if i > 90 {
					break rows
				}
			default:
				sum ^= x
			}
		}
	}
	return sum
}

// growStack grows the stack from inside a loop.
func growStack(n int) (sum int) {
	var frame [40]int
	for i := range 2 {
		frame[i] = n + i
		if i == 0 && n > 0 {
			sum += growStack(n - 1)
		}
	}
	return sum + frame[1]
}

// recoverInLoop panics inside a loop, at a nil pointer or past the end, and goes on through its deferred calls.
func recoverInLoop(cells []*int, count int) (sum int, failure any) {
	for range 3 {
		defer func() {
			sum++
			if failure == nil {
				failure = recover()
			}
		}()
	}
	for i := range count {
		sum += *cells[i]
	}
	return sum, nil
}

func main() {
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([][]int64, 100)
	for i := range rows {
		for range i {
			rows[i] = append(rows[i], random.Int64())
		}
	}
	fmt.Println(runIrreducibleLoop(40), runIrreducibleLoop(41), runNestedLoops(rows), growStack(5000))
	fmt.Println(recoverInLoop([]*int{new(1), nil}, 2))
	fmt.Println(recoverInLoop([]*int{new(1), new(2)}, 3))

	var workers sync.WaitGroup
	results := make([]float64, 3)
	for i := range results {
		workers.Go(func() {
			for j := range 300 {
				garbage := make([]float64, 10_000)
				garbage[j] = float64(i+j) / 7
				runtime.Gosched()
				results[i] += garbage[j]
			}
		})
	}
	workers.Wait()
	fmt.Println(results)
}
