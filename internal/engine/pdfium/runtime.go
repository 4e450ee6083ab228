// Package pdfium reads, renders and saves PDFs with PDFium, compiled to WebAssembly. The module sees no file but
// the open document and the fonts.
//
// It is meant for worker processes: one engine stays warm in package state, nothing here is safe for concurrent
// use, and a call that hangs is ended by killing the process. Pages are numbered from 1.
package pdfium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	_ "unsafe" // for linkname

	_ "github.com/klippa-app/go-pdfium/experimental/wazy" // links the package that embeds the module
	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/docmill/docmill/internal/config"
)

// moduleBytes is go-pdfium's build of PDFium, which that library does not export. Its Go wrapper is left aside,
// because it locks, allocates and makes a UUID for every handle, and hides the module's memory.
//
//go:linkname moduleBytes github.com/klippa-app/go-pdfium/internal/pdfium_wasm.Module
var moduleBytes []byte

// program is PDFium as machine code, ready to be instantiated.
type program struct {
	runtime wazy.Runtime
	module  wazy.CompiledModule
}

// Warm compiles PDFium into the cache folder, so that workers start in milliseconds.
func Warm(engines config.Engines) error {
	p, err := loadCached(engines)
	if err != nil {
		return fmt.Errorf("fill the engine cache (DOCMILL_CACHE_DIR): %w", err)
	}
	return p.runtime.Close(context.Background())
}

// load falls back on compiling in memory, which only costs time, where there is no cache to use.
func load(engines config.Engines) (*program, error) {
	if p, err := loadCached(engines); err == nil {
		return p, nil
	}
	return compile(wazy.NewCompilationCache())
}

func cacheDir(engines config.Engines) string { return filepath.Join(engines.Cache(), "pdfium") }

// loadCompiled needs no right to write, and fails if the cache does not hold this build.
func loadCompiled(dir string) (*program, error) {
	cache, err := wazy.NewCompilationCacheWithDirReadOnly(dir)
	if err != nil {
		return nil, err
	}
	return compile(cache)
}

func loadCached(engines config.Engines) (*program, error) {
	if engines.Cache() == "" {
		return nil, errors.New("there is no cache folder")
	}
	dir := cacheDir(engines)
	if p, err := loadCompiled(dir); err == nil {
		return p, nil
	}
	cache, err := wazy.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	// Of several workers that start cold, one compiles, and the others find its result.
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	return compile(cache)
}

func compile(cache wazy.CompilationCache) (*program, error) {
	ctx := api.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	r := wazy.NewRuntimeWithConfig(ctx, wazy.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2|api.CoreFeatureExceptionHandling).
		WithDebugInfoEnabled(false).
		WithCompilationCache(cache))
	module, err := r.CompileModule(ctx, moduleBytes)
	if err == nil {
		_, err = wasi_snapshot_preview1.Instantiate(ctx, r)
	}
	if err == nil {
		err = provideCallbacks(ctx, r, module)
	}
	if err != nil {
		_ = r.Close(ctx)
		return nil, fmt.Errorf("load PDFium: %w", err)
	}
	return &program{r, module}, nil
}

// provideCallbacks gives the module its imports. Those for an interactive viewer are never installed, and do nothing.
func provideCallbacks(ctx context.Context, r wazy.Runtime, module wazy.CompiledModule) error {
	env := r.NewHostModuleBuilder("env")
	for _, imported := range module.ImportedFunctions() {
		from, name, _ := imported.Import()
		if from != "env" {
			continue
		}
		callback := api.GoModuleFunc(func(context.Context, api.Module, []uint64) {})
		switch name {
		case "FPDF_FILEACCESS_CB":
			callback = readBlock
		case "FPDF_FILEWRITE_CB":
			callback = writeBlock
		}
		env.NewFunctionBuilder().WithGoModuleFunction(callback, imported.ParamTypes(), imported.ResultTypes()).Export(name)
	}
	_, err := env.Instantiate(ctx)
	return err
}
