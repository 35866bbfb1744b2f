package main

import (
	"encoding/binary"
	"io"
	"log"
	"net"
	"slices"
	"time"
)

const messageSize = 64

// Go sets TCP_NODELAY and raises the limit on descriptors by itself.
func connectAll() (clients, servers []net.Conn) {
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	defer listener.Close()
	for range *tasks {
		clients = append(clients, must(net.Dial("tcp4", listener.Addr().String())))
		servers = append(servers, must(listener.Accept()))
	}
	return clients, servers
}

func serve(connection net.Conn) {
	defer connection.Close()
	message := make([]byte, messageSize)
	for {
		_, err := io.ReadFull(connection, message)
		if err == io.EOF {
			return
		}
		check(err)
		must(connection.Write(message))
	}
}

func ask(connection net.Conn, windowStart time.Time) []time.Duration {
	defer connection.Close()
	delays := make([]time.Duration, 0, 256)
	request, reply := make([]byte, messageSize), make([]byte, messageSize)
	for now := time.Since(windowStart); now < *duration; {
		sent := now
		binary.NativeEndian.PutUint64(request, uint64(sent))
		must(connection.Write(request))
		must(io.ReadFull(connection, reply))
		if binary.NativeEndian.Uint64(reply) != uint64(sent) {
			log.Fatal("a wrong reply")
		}
		now = time.Since(windowStart)
		if sent >= 0 {
			delays = append(delays, now-sent)
		}
	}
	return delays
}

func measureEcho() figures {
	clients, servers := connectAll()
	delaysOf := make([][]time.Duration, *tasks)
	windowStart := time.Now().Add(*duration / 2)
	runGroup(2**tasks, func(index int) {
		if index < *tasks {
			serve(servers[index])
		} else {
			delaysOf[index-*tasks] = ask(clients[index-*tasks], windowStart)
		}
	})
	delays := slices.Concat(delaysOf...)
	slices.Sort(delays)
	return figures{
		"thousand_per_s": float64(len(delays)) / duration.Seconds() / 1000,
		"p50_ns":         float64(delays[len(delays)/2]),
		"p99_ns":         float64(delays[len(delays)*99/100]),
	}
}
