package main

import (
	"runtime"
	"time"
)

const turns = 10000

func doNothing(int) {}

func yieldOnce(int) { runtime.Gosched() }

func keepYielding(int) {
	for range turns {
		runtime.Gosched()
	}
}

func timePerTask(duration time.Duration, count int, task func(int)) float64 {
	start := time.Now()
	tasks := 0
	for tasks == 0 || time.Since(start) < duration {
		runGroup(count, task)
		tasks += count
	}
	return float64(time.Since(start)) / float64(tasks)
}

func timeSteps(count int, task func(int), steps float64) figures {
	timePerTask(*duration/2, count, task)
	return figures{"each_ns": timePerTask(*duration, count, task) / steps}
}

func measureHandOver() figures {
	capacity := 0
	if *variant == "buffered" {
		capacity = 1
	}
	ping, pong := make(chan struct{}, capacity), make(chan struct{}, capacity)
	return timeSteps(2, func(index int) {
		for range turns {
			if index == 0 {
				ping <- struct{}{}
				<-pong
			} else {
				<-ping
				pong <- struct{}{}
			}
		}
	}, turns)
}
