// Package console is the web console: static files that call the HTTP API from the browser, with the user's token.
package console

import (
	"cmp"
	"embed"
	"net/http"
)

//go:embed web
var files embed.FS

// policy lets only the console's own files run, and makes the browser refuse every way of turning a string into markup.
// Previews are blob: URLs, which inherit it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; frame-src blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Register adds the console's routes. Its files hold no data, so they need no token.
func Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", serve)
	mux.HandleFunc("GET /console/{file}", serve)
}

func serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, r, files, "web/"+cmp.Or(r.PathValue("file"), "index.html"))
}
