package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"log"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// oldestBrowsers holds the oldest browsers that docs/hosting.md promises.
var oldestBrowsers = []api.Engine{{Name: api.EngineChrome, Version: "111"}, {Name: api.EngineFirefox, Version: "121"}, {Name: api.EngineSafari, Version: "16.4"}}

var (
	styleSheetPattern = regexp.MustCompile(`<link rel="stylesheet" href="([^"]+)" />`)
	scriptPattern     = regexp.MustCompile(`<script([^>]*) src="([^"]+)"></script>`)
	npmPackagePattern = regexp.MustCompile(`^(.*/)?node_modules/(@[^/]+/)?[^/]+`)
)

// A page is site/index.html with its linked resources inlined.
type page struct {
	html string
	// packages holds the directories of the npm packages that went into it.
	packages []string
}

func bundlePage() *page {
	p := &page{html: string(readFile("site/index.html"))}
	icon := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(readFile("site/icon.svg"))
	p.html = strings.ReplaceAll(p.html, `"icon.svg"`, `"`+icon+`"`)

	// The page's security policy allows these scripts and styles by their hashes, and no others.
	var styleHashes, scriptHashes string
	p.html = styleSheetPattern.ReplaceAllStringFunc(p.html, func(tag string) string {
		css := p.bundle(styleSheetPattern.FindStringSubmatch(tag)[1])
		styleHashes += formatCSPHash(css)
		return "<style>" + css + "</style>"
	})
	p.html = scriptPattern.ReplaceAllStringFunc(p.html, func(tag string) string {
		parts := scriptPattern.FindStringSubmatch(tag)
		// Inside a script, the start of an HTML comment can hide the script's end.
		js := strings.ReplaceAll(p.bundle(parts[2]), "<!--", `\x3C!--`)
		scriptHashes += formatCSPHash(js)
		return "<script" + parts[1] + ">" + js + "</script>"
	})
	p.html = strings.NewReplacer(" STYLE_HASHES", styleHashes, " SCRIPT_HASHES", scriptHashes).Replace(p.html)
	return p
}

func formatCSPHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf(" 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
}

// bundle returns a script or a style sheet with all that it imports.
func (p *page) bundle(source string) string {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"site/" + source},
		Alias:       map[string]string{"wasm_exec": getGoRoot() + "/lib/wasm/wasm_exec.js"},
		Loader:      map[string]api.Loader{".woff2": api.LoaderDataURL, ".svg": api.LoaderDataURL},
		Bundle:      true, Format: api.FormatIIFE, Engines: oldestBrowsers,
		MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true,
		Metafile: true, LogLevel: api.LogLevelWarning,
	})
	if len(result.Errors) > 0 {
		log.Fatalf("%s could not be bundled", source)
	}
	var metafile struct{ Inputs map[string]any }
	check(json.Unmarshal([]byte(result.Metafile), &metafile))
	for input := range metafile.Inputs {
		if directory := npmPackagePattern.FindString(input); directory != "" {
			p.packages = append(p.packages, directory)
		}
	}
	return string(result.OutputFiles[0].Contents)
}

func (p *page) insertCredits(credits string) []byte {
	const marker = `<pre id="credits" tabindex="0">`
	if !strings.Contains(p.html, marker) {
		log.Fatalf("site/index.html needs %s for its licences", marker)
	}
	return []byte(strings.Replace(p.html, marker, marker+html.EscapeString(credits), 1))
}
