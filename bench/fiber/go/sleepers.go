package main

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func statusBytes(key string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), key)
	return 1024 * must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}

func cpuTime() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func runSleepers() (wall, cpu float64) {
	cpuStart, start := cpuTime(), time.Now()
	runGroup(*tasks, func(int) { time.Sleep(800 * time.Millisecond) })
	return float64(time.Since(start)), cpuTime() - cpuStart
}

func measureSleepers() figures {
	result := figures{}
	resident, tables := statusBytes("VmRSS:"), statusBytes("VmPTE:")
	result["cold_ns"], result["cold_cpu_ns"] = runSleepers()
	result["resident_bytes"] = (statusBytes("VmHWM:") - resident) / float64(*tasks)
	result["page_table_bytes"] = (statusBytes("VmPTE:") - tables) / float64(*tasks)
	result["warm_ns"], result["warm_cpu_ns"] = runSleepers()
	return result
}
