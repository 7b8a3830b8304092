package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"example.com/fabialab/site"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the page on this machine", Args: requireArgument("")}
	addr := cmd.Flags().String("addr", "127.0.0.1:8080", "where to listen; 0.0.0.0:8080 lets other machines in")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		files, err := site.Built()
		if err != nil {
			return err
		}
		handler, err := site.Handler(files)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", *addr)
		if err != nil && !cmd.Flags().Changed("addr") {
			printNote("%s is taken, so the page gets another port.", *addr)
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
		if err != nil {
			return err
		}
		fmt.Printf("FABIA Lab is at http://%s/ (Ctrl-C stops it)\n", listener.Addr())
		server := http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		return server.Serve(listener)
	}
	return cmd
}
