// Prints every call in a Go module, with the declaration that go/types binds it to.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const outside, unknown = "-\t0", "?\t0"

var majorVersion = regexp.MustCompile(`/v\d+(/|$)`)

// A loader type-checks packages from source: the module's, Go's own and Debian's.
type loader struct {
	root, module string
	files        *token.FileSet
	imported     map[string]*types.Package
}

func (l *loader) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if _, seen := l.imported[path]; !seen {
		l.imported[path] = nil
		for _, folder := range l.folders(path) {
			if found, err := build.ImportDir(folder, 0); err == nil {
				l.imported[path] = l.check(path, l.parse(folder, found.GoFiles), nil)
				break
			}
		}
	}
	if l.imported[path] == nil {
		return nil, fmt.Errorf("no source for %s", path)
	}
	return l.imported[path], nil
}

func (l *loader) folders(path string) []string {
	if rest, inside := strings.CutPrefix(path+"/", l.module+"/"); inside {
		return []string{filepath.Join(l.root, rest)}
	}
	debian := filepath.Join(os.Getenv("DEPENDENCIES"), "usr/share/gocode/src")
	return []string{
		filepath.Join(build.Default.GOROOT, "src", path),
		filepath.Join(build.Default.GOROOT, "src/vendor", path),
		filepath.Join(debian, path),
		filepath.Join(debian, majorVersion.ReplaceAllString(path, "/")),
	}
}

func (l *loader) parse(folder string, names []string) (files []*ast.File) {
	for _, name := range names {
		if file, _ := parser.ParseFile(l.files, filepath.Join(folder, name), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// Errors are ignored: what they touch has no type, and is printed as unknown.
func (l *loader) check(path string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: l, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	checked, _ := config.Check(path, l.files, files, info)
	return checked
}

func (l *loader) place(position token.Pos) string {
	at := l.files.PositionFor(position, false)
	path, inside := strings.CutPrefix(at.Filename, l.root+string(filepath.Separator))
	if !inside {
		return outside
	}
	return fmt.Sprintf("%s\t%d", filepath.ToSlash(path), at.Line)
}

func calledName(callee ast.Expr, info *types.Info) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return calledName(callee.X, info)
	case *ast.IndexListExpr:
		return calledName(callee.X, info)
	case *ast.IndexExpr:
		name := calledName(callee.X, info)
		if _, generic := info.Uses[name].(*types.Func); generic {
			return name
		}
	}
	return nil
}

func (l *loader) printCalls(out *bufio.Writer, path string, files []*ast.File) {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	l.check(path, files, info)
	called := map[*ast.Ident]bool{}
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			called[calledName(node.Fun, info)] = true
		case *ast.Ident:
			object := info.Uses[node]
			_, function := object.(*types.Func)
			callee := outside
			switch {
			case !called[node] && !function:
				return true
			case !called[node] || object == nil:
				// Whether passing a function is calling it is a matter of taste.
				callee = unknown
			case function:
				callee = l.place(object.Pos())
			}
			fmt.Fprintf(out, "%s\t%s\t%s\n", l.place(node.Pos()), node.Name, callee)
		}
		return true
	}
	for _, file := range files {
		ast.Inspect(file, visit)
	}
}

func main() {
	root, _ := filepath.Abs(os.Args[len(os.Args)-1])
	manifest, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		log.Fatal(err)
	}
	module := string(regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`).FindSubmatch(manifest)[1])
	build.Default.CgoEnabled = false
	l := &loader{root, module, token.NewFileSet(), map[string]*types.Package{}}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	err = filepath.WalkDir(root, func(folder string, entry os.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if found, err := build.ImportDir(folder, 0); err == nil {
			path := module + filepath.ToSlash(strings.TrimPrefix(folder, root))
			l.printCalls(out, path, l.parse(folder, append(found.GoFiles, found.TestGoFiles...)))
			l.printCalls(out, path+"_test", l.parse(folder, found.XTestGoFiles))
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
