package files

import (
	"path"
	"strings"
)

// A wildcard picks only what is known to be text that people write or read. Each
// word has a space on both sides.
const (
	textExtensions = " " +
		"adoc asm astro awk bash bat bazel bib bzl c cbl cc cfg cjs clj cljc cljs cmake cmd cob coffee conf cpp cr cs cshtml " +
		"csproj css csv ctp cts cu cue cxx d dart diff dockerfile dot edn ejs el elm erb erl ex example exs f f90 feature fish " +
		"fs fsx gd gemspec gleam glsl go gql gradle graphql groovy h haml hbs hcl heex hh hlsl hpp hrl hs htm html hxx ini ipynb " +
		"j2 java jinja jl js json json5 jsonc jsonl jsx kt kts less liquid lisp log lua m markdown md mdx mjs mk ml mli mm mod " +
		"mts mustache ndjson nim nix njk odin org pas patch php phtml pl plist pm po pot prisma properties proto ps1 psm1 pug " +
		"py pyi pyx qml r rake razor rb rego rkt rmd rs rst s sample sass sbt scala scm scss service sh sln sol sql srt styl sv " +
		"svelte svg swift tcl templ template tex text tf thrift tmpl toml tpl ts tsv tsx twig txt txtar typ v vb vhd vim vtt " +
		"vue wgsl work xaml xhtml xml xsd xsl yaml yml zig zsh "
	textNames = " " +
		"authors brewfile build caddyfile changelog changes codeowners containerfile contributing copying dockerfile gemfile " +
		"gnumakefile jenkinsfile justfile licence license makefile notice podfile procfile rakefile readme todo vagrantfile " +
		"version workspace .babelrc .dockerignore .editorconfig .eslintrc .gitattributes .gitignore .htaccess .prettierrc "
)

// IsTextName reports whether a slash-separated path has the name of a known type of text.
func IsTextName(name string) bool {
	folded := fold(path.Base(name))
	listed := func(list, word string) bool {
		return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
	}
	return listed(textExtensions, strings.TrimPrefix(path.Ext(folded), ".")) || listed(textNames, folded) ||
		strings.HasPrefix(folded, "dockerfile.")
}
