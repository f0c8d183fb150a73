// Service learns delivery times over HTTP. It refits as deliveries are posted, each time from the
// tuning of the last fit, and goes on predicting while it does.
//
//	go run ./examples/service -listen localhost:8080
package main

import (
	"flag"
	"log"
	"net/http"
	"time"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve")
	flag.Parse()
	server := http.Server{Addr: *address, Handler: new(service).handler(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
