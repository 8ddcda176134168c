// Spends its time below a deep recursion in a goroutine, partly in the vDSO.
package main

import "time"

var sink int

//go:noinline
func spin() {
	for i := 0; i < 1000000; i++ {
		time.Now()
		for j := 0; j < 100; j++ {
			sink += j
		}
	}
}

func descend(frames int) {
	if frames > 0 {
		descend(frames - 1)
	} else {
		spin()
	}
}

func work(done chan bool) {
	descend(5000)
	done <- true
}

func main() {
	done := make(chan bool)
	go work(done)
	<-done
}
