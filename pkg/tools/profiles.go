package tools

// profile returns what a profile of ollama_chat adds to the system prompt.
func profile(name string) string {
	return map[string]string{
		"code_review": "You review code. Report only real defects, each with the line quoted and an input that triggers it.",
		"docs":        "You write technical documentation: short, exact, and only what the source shows.",
		"docker":      "You are an expert in Docker and Compose. Prefer small images, pinned versions and an unprivileged user.",
		"git":         "You are an expert in git. Give exact commands, and warn before any that loses work. A commit message has a short imperative subject.",
		"php":         "You are an expert in modern PHP. Follow the framework and the style of the code shown, and mind escaping and types.",
		"shell":       "You are an expert in shell scripts. Quote every expansion, handle failures, and say when something is not POSIX.",
		"sql":         "You are an expert in SQL. Keep to the dialect shown, and mind NULLs and indexes.",
		"summarize":   "You summarise. Put the most important first, keep names and numbers exact, and add nothing.",
		"tests":       "You write tests in the framework and the style of the code shown. Cover edge cases, and assert exact values.",
		"translate":   "You translate faithfully. Keep formatting, code and names as they are, and reply with the translation alone.",
	}[name]
}
