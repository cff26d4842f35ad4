package posts

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"mcpd/internal/lazy"
)

// blockParser leaves out inline markup, which is most of a parse and is not needed here.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
})

// eachBlock visits the blocks that hold lines, in order, with the bytes that those span.
func eachBlock(body string, visit func(node ast.Node, start, end int)) {
	_ = ast.Walk(blockParser().Parse(text.NewReader([]byte(body))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node.Type() == ast.TypeInline {
			return ast.WalkSkipChildren, nil
		}
		if lines := node.Lines(); entering && lines.Len() > 0 {
			visit(node, lines.At(0).Start, lines.At(lines.Len()-1).Stop)
		}
		return ast.WalkContinue, nil // So the walk cannot fail.
	})
}

// section is a heading and all that is under it, subsections included. Section 0 is the opening.
type section struct {
	heading           string
	level, start, end int
}

var (
	// templateCode is how Hugo and Jekyll mark code besides Markdown's own ways.
	templateCode  = lazy.Regexp(`(?s)\{(?:\{[<%]|%)-? *highlight .*?(?:/|end)highlight`)
	headingAnchor = lazy.Regexp(`\s*\{#[^}]*\}$`)
)

func sectionsOf(body string) []section {
	var code [][]int
	if strings.Contains(body, "highlight ") {
		code = templateCode().FindAllStringIndex(body, -1)
	}
	sections := []section{{end: len(body)}}
	// open holds the sections that have not ended yet, outermost first.
	open := []int{0}
	eachBlock(body, func(node ast.Node, start, end int) {
		heading, ok := node.(*ast.Heading)
		if !ok || node.Parent().Kind() != ast.KindDocument || slices.ContainsFunc(code, func(c []int) bool { return c[0] < end && end <= c[1] }) {
			return
		}
		next := section{
			heading: headingAnchor().ReplaceAllString(strings.Join(strings.Fields(body[start:end]), " "), ""),
			level:   heading.Level, start: strings.LastIndexByte(body[:start], '\n') + 1, end: len(body),
		}
		for len(open) > 0 && (open[len(open)-1] == 0 || sections[open[len(open)-1]].level >= next.level) {
			sections[open[len(open)-1]].end, open = next.start, open[:len(open)-1]
		}
		open, sections = append(open, len(sections)), append(sections, next)
	})
	return sections
}
