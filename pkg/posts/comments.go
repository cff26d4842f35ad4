package posts

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"mcpd/internal/lazy"
)

var liquidComment = lazy.Regexp(`(?s)\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|$)`)

// withoutComments removes what the author wrote and no reader of the site sees.
func withoutComments(body string, mdx bool) string {
	if strings.Contains(body, "endcomment") {
		body = liquidComment().ReplaceAllString(body, "")
	}
	if mdx {
		body = strip(body, "{/*", "*/}")
	}
	return strip(body, "<!--", "-->")
}

// strip removes comments, but not those that are shown as code.
func strip(body, opener, closer string) string {
	if !strings.Contains(body, opener) {
		return body
	}
	var out strings.Builder
	out.Grow(len(body))
	code, copied := shownAsCode(body, opener), 0
	for at := 0; ; {
		found := strings.Index(body[at:], opener)
		if found < 0 {
			return out.String() + body[copied:]
		}
		at += found
		for len(code) > 0 && code[0].end <= at {
			code = code[1:]
		}
		if len(code) > 0 && code[0].start <= at {
			at = code[0].end
			continue
		}
		length := strings.Index(body[at+2:], closer)
		if length < 0 {
			// One that is never closed hides the rest if it starts a line, and is otherwise just text.
			if strings.TrimSpace(body[strings.LastIndexByte(body[:at], '\n')+1:at]) == "" {
				body = body[:at]
			}
			return out.String() + body[copied:]
		}
		out.WriteString(body[copied:at])
		at += 2 + length + len(closer)
		copied = at
	}
}

type span struct{ start, end int }

// shownAsCode finds the code blocks and code spans that could hold the opener, in order.
func shownAsCode(body, opener string) (code []span) {
	// Nothing after the last opener's line can change what that is, except the end of a code span.
	last := strings.LastIndex(body, opener)
	if paragraphEnd := strings.Index(body[last:], "\n\n"); paragraphEnd >= 0 {
		body = body[:last+paragraphEnd]
	}
	eachBlock(body, func(node ast.Node, start, end int) {
		switch node.Kind() {
		case ast.KindFencedCodeBlock, ast.KindCodeBlock:
			code = append(code, span{start, end})
		case ast.KindHTMLBlock:
		default:
			if strings.Contains(body[start:end], opener) {
				code = append(code, codeSpans(body[:end], start)...)
			}
		}
	})
	return code
}

var backticks = lazy.Regexp("\\\\.|`+")

// codeSpans pairs each run of backticks from an offset on with the next run of the same length.
func codeSpans(text string, from int) (spans []span) {
	open := span{}
	for _, run := range backticks().FindAllStringIndex(text[from:], -1) {
		start, end := from+run[0], from+run[1]
		if text[start] == '\\' {
			// Inside a span, a backslash is only a character.
			if start++; open.end == 0 || text[start] != '`' {
				continue
			}
		}
		if open.end == 0 {
			open = span{start, end}
		} else if end-start == open.end-open.start {
			spans, open = append(spans, span{open.start, end}), span{}
		}
	}
	return spans
}
