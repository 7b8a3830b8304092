package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// firefoxPreferences keep Firefox from asking any other host for anything, and save downloads in a directory without a question.
const firefoxPreferences = `
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", %q);
user_pref("webgl.force-enabled", true);
`

// A firefox is the one Firefox that tests share. It is driven by Marionette, which is JSON over a socket.
type firefox struct {
	mutex             sync.Mutex
	downloadDirectory string
	socket            *bufio.ReadWriter
}

var sharedFirefox = sync.OnceValues(func() (*firefox, error) {
	profile, err := os.MkdirTemp("", "firefox")
	if err != nil {
		return nil, err
	}
	registerCleanup(func() { os.RemoveAll(profile) })
	f := &firefox{downloadDirectory: profile}
	if err := os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, firefoxPreferences, f.downloadDirectory), 0o600); err != nil {
		return nil, err
	}
	process := exec.Command("firefox-esr", "--headless", "--no-remote", "--marionette", "--profile", profile)
	process.Env = append(os.Environ(), "HOME="+profile)
	if runtime.GOOS == "linux" {
		display, err := startDisplay()
		if err != nil {
			return nil, err
		}
		process.Env = append(process.Env, "DISPLAY="+display)
	}
	if err := startWithCleanup(process); err != nil {
		return nil, err
	}
	return f, f.connect(profile)
})

// startDisplay starts an X server without a screen. Even a headless Firefox needs one for WebGL.
func startDisplay() (string, error) {
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	out, err := server.StdoutPipe()
	if err == nil {
		err = startWithCleanup(server)
	}
	var number int
	if err == nil {
		_, err = fmt.Fscan(out, &number)
	}
	return fmt.Sprint(":", number), err
}

func startWithCleanup(process *exec.Cmd) error {
	if err := process.Start(); err != nil {
		return fmt.Errorf("./build.sh test installs what is missing: %w", err)
	}
	registerCleanup(func() {
		_ = process.Process.Signal(syscall.SIGTERM) // it may have ended by itself
		_ = process.Wait()
	})
	return nil
}

func (f *firefox) connect(profile string) error {
	var port []byte
	for deadline := time.Now().Add(*timeout); len(port) == 0 && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort")) // it appears once Firefox listens
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	if err != nil {
		return err
	}
	f.socket = bufio.NewReadWriter(bufio.NewReader(connection), bufio.NewWriter(connection))
	if err := f.receive(new(any)); err != nil {
		return err
	}
	return f.call("NewSession", map[string]any{"timeouts": map[string]any{"script": timeout.Milliseconds()}}, nil)
}

func (f *firefox) receive(message any) error {
	var length int
	if _, err := fmt.Fscanf(f.socket, "%d:", &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(f.socket, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

func (f *firefox) call(command string, parameters map[string]any, result any) error {
	text, err := json.Marshal([]any{0, 1, "WebDriver:" + command, parameters})
	if err != nil {
		return err
	}
	fmt.Fprintf(f.socket, "%d:%s", len(text), text)
	if err := f.socket.Flush(); err != nil {
		return err
	}
	var failure struct{ Message string }
	if err := f.receive(&[]any{nil, nil, &failure, &struct{ Value any }{result}}); err != nil || failure.Message == "" {
		return err
	}
	return fmt.Errorf("%s in Firefox: %s", command, failure.Message)
}

// formatWaitUntilScript defines waitUntil(condition) for a script. After a timeout, it names the condition and the page's notice.
func formatWaitUntilScript() string {
	return fmt.Sprintf(`const waitUntil = async (condition, deadline = Date.now() + %d) => {
	while (!condition()) {
		if (Date.now() > deadline) throw new Error("timeout: " + condition + " " + document.querySelector("#notice-text").textContent + " " + document.querySelector("dialog[open]")?.textContent);
		await new Promise((resolve) => setTimeout(resolve, 50));
	}
};`, timeout.Milliseconds()/2)
}

// runInFirefox opens an address and returns the result of an async function's body, which may await waitUntil(condition).
// Files that it saves go to the directory that it also returns.
func runInFirefox[T any](t *testing.T, address, body string) (result T, downloadDirectory string) {
	t.Helper()
	f, err := sharedFirefox()
	if err != nil {
		t.Fatal(err)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	script := formatWaitUntilScript() + "return (async () => {" + body + "})();"
	err = f.call("Navigate", map[string]any{"url": address}, nil)
	if err == nil {
		err = f.call("ExecuteScript", map[string]any{"script": script, "args": []any{}}, &result)
	}
	err = errors.Join(err, f.call("Navigate", map[string]any{"url": "about:blank"}, nil))
	if err != nil {
		t.Fatal(err)
	}
	return result, f.downloadDirectory
}
