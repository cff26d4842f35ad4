package core

import (
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestPosts(t *testing.T) {
	u := rig.NewUser(t)
	u.Set("FILE_ROOTS=", "POSTS_DIR="+u.Root, "POSTS_BASE_URL=https://example.com/blog")
	u.Write("cats.md", "---\ntitle: 猫の話\ndate: 2024-10-03\ntags: [pets]\n---\nOpening. <!-- unsaid -->\n\n## Food\n\nＴｕｎａ is best.\n")
	u.Write("long.md", "---\ntitle: Long\ndate: 2024-09-01\n---\n"+numberedText(600)+"\n## The end\n\nFin.\n")
	u.Write("broken.md", "---\ndate: someday\n---\ntuna")
	c := u.Connect()

	check.Has(t, c.Call("search_posts", `{"query":"猫　tuna"}`), "1 post with all", "cats | 2024-10-03 | 猫の話 | https://example.com/blog/cats/", "section 1 (Food): Ｔｕｎａ")
	check.Has(t, c.Call("search_posts", `{"query":"tuna unsaid"}`), "No post has all the words", "lacks: unsaid")
	check.Equal(t, strings.HasPrefix(c.Call("list_posts", `{"from":"2024-10","to":"2024-10"}`), "1 post\ncats"), true)
	check.Equal(t, strings.HasPrefix(c.Call("list_posts", `{"from":2024,"limit":1}`), "2 posts;"), true)
	long := c.Call("get_post", `{"slug":"long"}`)
	check.Has(t, long, "<1>", "1 ## The end")
	check.Lacks(t, long, "<600>")
	check.Has(t, c.Call("get_post", `{"slug":"long","section":1}`), "Fin.")
	check.Has(t, c.Refused("get_post", `{"slug":"catz"}`), "Did you mean: cats")

	c.Call("ollama_chat", `{"prompt":"Sum up","files":["post:cats"]}`)
	prompt := u.Model.Chats()[0].Prompt
	check.Has(t, prompt, "Ｔｕｎａ is best.")
	check.Lacks(t, prompt, "unsaid")
	check.Has(t, c.Refused("ollama_chat", `{"prompt":"Sum up","files":["post:broken"]}`), "no post")
	check.Has(t, c.Refused("ollama_chat", `{"prompt":"Sum up","files":["broken.md"]}`), "set FILE_ROOTS")

	for _, diagnosis := range []string{c.Call("ollama_health", `{}`), u.Run("mcpd", "check").Want(t, 0).Stdout} {
		check.Has(t, diagnosis, `"broken.md" is hidden: its date, "someday", is not a date`)
	}
	found := u.Run("mcpctl", "posts", "tuna").Want(t, 0)
	check.Has(t, found.Stdout, "cats |")
	check.Has(t, found.Stderr, "left out 1 malformed post")
	check.Lacks(t, c.Call("search_posts", `{"query":"tuna"}`)+c.Call("list_posts", `{}`), "malformed")
	check.Has(t, u.Run("mcpctl", "posts", "--tag", "pets", "--json").Want(t, 0).Stdout, `"total": 1`)
	check.Has(t, u.Run("mcpctl", "posts", "--get", "long").Want(t, 0).Stdout, "<600>")

	u.Write("cats.md", "---\ndraft: true\n---\ntuna")
	check.Eventually(t, "the post is withdrawn", func() bool { return !strings.Contains(c.Call("search_posts", `{"query":"tuna"}`), "cats") })
}

func TestAPostWithNoOffsetIsInTZ(t *testing.T) {
	u := rig.NewUser(t)
	u.Set("POSTS_DIR="+u.Root).Write("a.md", "---\ndate: "+time.Now().UTC().Format(time.DateTime)+"\n---\n")
	check.Has(t, u.Set("TZ=Asia/Tokyo").Run("mcpctl", "posts").Want(t, 0).Stdout, "1 post\n")
	check.Has(t, u.Set("TZ=America/Lima").Run("mcpctl", "posts").Want(t, 0).Stdout, "0 posts")
}
