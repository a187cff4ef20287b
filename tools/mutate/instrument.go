package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"path/filepath"
	"strconv"

	"golang.org/x/tools/go/packages"
)

const mutantVariable = "PAVANE_MUTANT"

// switches is the file that each service gains. With no mutant active, it names each one that could have made a difference.
const switches = `package %s

import (
	"os"
	"reflect"
	"strconv"
)

var activeMutant, _ = strconv.Atoi(os.Getenv(%q))

var mutantsReached = map[int]bool{}

func mutantReached(number int) {
	if activeMutant < 0 && !mutantsReached[number] {
		mutantsReached[number] = true
		println("reached mutant", number)
	}
}

func mutantWatches[F any](number int, decide F) F {
	if activeMutant >= 0 {
		return decide
	}
	return reflect.MakeFunc(reflect.TypeOf(decide), func(args []reflect.Value) []reflect.Value {
		mutantReached(number)
		return reflect.ValueOf(decide).Call(args)
	}).Interface().(F)
}

func mutantForces(number int, value, condition bool) bool {
	if number == activeMutant {
		return value
	}
	if condition != value {
		mutantReached(number)
	}
	return condition
}

func mutantLap(laps *int) {
	if *laps++; *laps > 10_000 {
		panic("a loop never ends")
	}
}

func mutantDrops[R any](number int, rule R) (none R) {
	if number == activeMutant {
		return none
	}
	return rule
}
`

// instrument returns the name of each mutant, and the source of the files that hold them, by path.
func instrument(services []string) (mutants []string, files map[string][]byte, err error) {
	var patterns []string
	for _, service := range services {
		patterns = append(patterns, "./services/"+service)
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, patterns...)
	if err != nil {
		return nil, nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, nil, errors.New("the services do not compile")
	}
	files = map[string][]byte{}
	for _, pkg := range loaded {
		m := mutator{Package: pkg, mutants: &mutants}
		m.mutate()
		files[filepath.Join(pkg.Dir, "mutants.go")] = fmt.Appendf(nil, switches, pkg.Name, mutantVariable)
		for i, file := range pkg.Syntax {
			var source bytes.Buffer
			if err := format.Node(&source, pkg.Fset, file); err != nil {
				return nil, nil, err
			}
			files[pkg.CompiledGoFiles[i]] = source.Bytes()
		}
	}
	return mutants, files, nil
}

type mutator struct {
	*packages.Package
	mutants *[]string
	// fromRow has the variables that were worked out from a booking's row.
	fromRow map[types.Object]bool
}

func (m *mutator) mutate() {
	rules := m.rules()
	m.fromRow = map[types.Object]bool{}
	for _, function := range m.reachableFrom(rules) {
		m.findRowVariables(function)
		m.mutateGuards(function)
		boundLoops(function)
	}
	for _, rule := range rules {
		call := m.mutant(rule, "no rule "+types.ExprString(rule.Args[0]), "mutantDrops", new(*rule))
		rule.Args[0] = &ast.CallExpr{Fun: ast.NewIdent("mutantWatches"), Args: []ast.Expr{call.Args[0], rule.Args[0]}}
		*rule = *call
	}
}

// mutateGuards makes a mutant of each test of the row in an if or a switch.
func (m *mutator) mutateGuards(function *ast.FuncDecl) {
	for node := range ast.Preorder(function) {
		switch node := node.(type) {
		case *ast.IfStmt:
			// Without its guard, an early return is never taken, and any other block always is.
			_, returns := node.Body.List[len(node.Body.List)-1].(*ast.ReturnStmt)
			node.Cond = m.mutateCondition(node.Cond, !returns)
		case *ast.SwitchStmt:
			if node.Tag == nil || m.readsRow(node.Tag) {
				m.mutateSwitch(node)
			}
		}
	}
}

// boundLoops has a function panic where a mutant has taken the way out of one of its loops.
func boundLoops(function *ast.FuncDecl) {
	laps, loops := []ast.Expr{ast.NewIdent("mutantLaps")}, false
	for node := range ast.Preorder(function) {
		if loop, ok := node.(*ast.ForStmt); ok {
			lap := &ast.ExprStmt{X: &ast.CallExpr{Fun: ast.NewIdent("mutantLap"), Args: laps}}
			loop.Body.List, loops = append([]ast.Stmt{lap}, loop.Body.List...), true
		}
	}
	if loops {
		counter := &ast.CallExpr{Fun: ast.NewIdent("new"), Args: []ast.Expr{ast.NewIdent("int")}}
		function.Body.List = append([]ast.Stmt{&ast.AssignStmt{Lhs: laps, Tok: token.DEFINE, Rhs: []ast.Expr{counter}}}, function.Body.List...)
	}
}

// mutateSwitch spells each case out as a condition. A default is taken out by an empty case that comes last.
func (m *mutator) mutateSwitch(node *ast.SwitchStmt) {
	for _, statement := range node.Body.List {
		clause := statement.(*ast.CaseClause)
		for i, condition := range clause.List {
			if node.Tag != nil {
				condition = &ast.BinaryExpr{X: node.Tag, OpPos: condition.Pos(), Op: token.EQL, Y: condition}
			}
			clause.List[i] = m.mutateCondition(condition, false)
		}
		if clause.List == nil && node.Tag != nil {
			skip := m.mutant(node.Tag, "no default", "mutantForces", ast.NewIdent("true"), ast.NewIdent("false"))
			node.Body.List = append(node.Body.List, &ast.CaseClause{List: []ast.Expr{skip}})
		}
	}
	node.Tag = nil
}

// mutateCondition takes out each side of an && or || by itself, and forces any other condition to a value.
func (m *mutator) mutateCondition(condition ast.Expr, value bool) ast.Expr {
	if both, ok := ast.Unparen(condition).(*ast.BinaryExpr); ok && (both.Op == token.LAND || both.Op == token.LOR) {
		both.X, both.Y = m.mutateCondition(both.X, both.Op == token.LAND), m.mutateCondition(both.Y, both.Op == token.LAND)
		return condition
	}
	if !m.readsRow(condition) {
		return condition
	}
	name := fmt.Sprintf("%s is always %t", types.ExprString(condition), value)
	return m.mutant(condition, name, "mutantForces", ast.NewIdent(strconv.FormatBool(value)), condition)
}

// mutant numbers a new mutant, and returns the call that switches it.
func (m *mutator) mutant(at ast.Expr, name, function string, args ...ast.Expr) *ast.CallExpr {
	position := m.Fset.Position(at.End())
	number := &ast.BasicLit{Kind: token.INT, Value: strconv.Itoa(len(*m.mutants))}
	*m.mutants = append(*m.mutants, fmt.Sprintf("%s/%s:%d: %s", m.Name, filepath.Base(position.Filename), position.Line, name))
	return &ast.CallExpr{Fun: ast.NewIdent(function), Args: append([]ast.Expr{number}, args...)}
}
