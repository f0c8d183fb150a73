// Release builds static binaries of the command for Linux, macOS and Windows. Each goes into an
// archive with the licence and the notices of all that it links, and SHA256SUMS lists the archives.
//
//	go run ./internal/release -out release
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/kurumi-mcmc/kurumi"

var packages = map[string]string{"kurumi": module + "/cmd/kurumi", "kurumi-cluster": module + "/cluster/cmd/kurumi-cluster"}

func main() {
	out := flag.String("out", "release", "`folder` for the archives")
	// Temporal's client links a module with no licence, so kurumi-cluster cannot be shipped yet.
	commands := flag.String("commands", "kurumi", "`names` of the commands")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "`list` of systems and processors")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatalf("release takes only flags, but was given %q", flag.Args())
	}
	if err := release(*out, strings.Split(*commands, ","), strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(out string, commands, targets []string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, name := range targets {
		t := target{}
		t.system, t.processor, _ = strings.Cut(name, "/")
		if t.system == "" || t.processor == "" {
			return fmt.Errorf("%q is no target; write one as linux/amd64", name)
		}
		for _, command := range commands {
			packed, err := t.build(command)
			if err != nil {
				return fmt.Errorf("%s for %s: %w", command, name, err)
			}
			path := filepath.Join(out, packed.name)
			if err := os.WriteFile(path, packed.content, 0o666); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(packed.content), packed.name)
			fmt.Println(path)
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

type target struct{ system, processor string }

// build returns the archive of one command.
func (t target) build(command string) (file, error) {
	pkg, ok := packages[command]
	if !ok {
		return file{}, fmt.Errorf("no command %q", command)
	}
	scratch, err := os.MkdirTemp("", "release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, command)
	if _, err := t.goTool("build", "-trimpath", "-ldflags=-s -w", "-o", path, pkg); err != nil {
		return file{}, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	own, others, err := t.notices(pkg)
	if err != nil {
		return file{}, err
	}
	folder := fmt.Sprintf("%s-%s-%s", command, t.system, t.processor)
	pack := tarball
	if t.system == "windows" {
		pack = zipFile
		command += ".exe"
	}
	return pack(folder, []file{{command, binary, 0o755}, {"LICENSE", own, 0o644}, {"THIRD_PARTY_NOTICES.txt", others, 0o644}})
}

// goTool returns what a go command prints. It asks for each processor's baseline, since the kernels choose their own path.
func (t target) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor, "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	return cmd.Output()
}
