// One measurement of goroutines. Flags and output match fiber-rondo's.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime"
	"sync"
	"time"
)

type figures map[string]float64

var (
	name     = flag.String("measure", "start", "sleepers, start, start-and-yield, yield, hand-over or echo")
	tasks    = flag.Int("tasks", 1000, "at once; for echo, connections")
	variant  = flag.String("variant", "default", "default, or buffered for the channels of hand-over")
	workers  = flag.Int("workers", runtime.NumCPU(), "GOMAXPROCS")
	duration = flag.Duration("duration", time.Second, "without the warm-up")
)

var measurements = map[string]func() figures{
	"sleepers":        measureSleepers,
	"start":           func() figures { return timeSteps(*tasks, doNothing, 1) },
	"start-and-yield": func() figures { return timeSteps(*tasks, yieldOnce, 1) },
	"yield":           func() figures { return timeSteps(2, keepYielding, turns) },
	"hand-over":       measureHandOver,
	"echo":            measureEcho,
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func runGroup(count int, task func(index int)) {
	var group sync.WaitGroup
	group.Add(count)
	for i := range count {
		go func() {
			task(i)
			group.Done()
		}()
	}
	group.Wait()
}

func main() {
	flag.Parse()
	measure, found := measurements[*name]
	if !found {
		log.Fatalf("there is no measurement %q", *name)
	}
	if *variant != "default" && *variant != "buffered" {
		log.Fatalf("there is no variant %q", *variant)
	}
	runtime.GOMAXPROCS(*workers)
	check(json.NewEncoder(os.Stdout).Encode(measure()))
}
