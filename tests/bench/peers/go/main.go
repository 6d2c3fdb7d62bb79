// SPDX-License-Identifier: LGPL-2.1-or-later

// An echo server on the official Go SDK: on stdio, or with --http PORT on stateless HTTP.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type echoArguments struct {
	Text string `json:"text"`
}

type sleepArguments struct {
	Ms int `json:"ms"`
}

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in echoArguments) (*mcp.CallToolResult, any, error) {
	return say(in.Text), nil, nil
}

func sleep(ctx context.Context, _ *mcp.CallToolRequest, in sleepArguments) (*mcp.CallToolResult, any, error) {
	select {
	case <-time.After(time.Duration(in.Ms) * time.Millisecond):
		return say("done"), nil, nil
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func main() {
	port := flag.String("http", "", "serve HTTP on this port")
	flag.Parse()

	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo", Description: "Returns the text"}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "sleep", Description: "Waits"}, sleep)

	if *port != "" {
		handler := mcp.NewStreamableHTTPHandler(
			func(*http.Request) *mcp.Server { return server },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
		log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, handler))
	}

	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
