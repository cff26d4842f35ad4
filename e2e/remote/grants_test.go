package remote

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
	"mcpd/pkg/tools"
)

// withEverything grants all that stdio can have. None of it may be reached, so the addresses lead nowhere.
func withEverything(t *testing.T) (user *rig.User, output string) {
	t.Helper()
	output = t.TempDir()
	user = rig.NewUser(t)
	return user.Set("OUTPUT_DIR="+output, "CLONE_ROOT="+t.TempDir(), "POSTS_DIR="+t.TempDir(),
		"GITHUB_HOST="+rig.FreeAddress(t), "GIT_ALLOWED_OWNERS=example", "GIT_ALLOW_WRITE=true", "GITHUB_ALLOW_WRITE=true",
		"MCPD_DB_SHOP=sqlite://"+user.Home+"/shop.db", "MCPD_DB_PAYROLL=sqlite://"+user.Home+"/payroll.db"), output
}

func TestWhatIsNotGrantedIsNeitherListedNorCallable(t *testing.T) {
	t.Parallel()
	const (
		files     = " list_files read_file git_read github_read files: resources: diff: staged: pr: ci: issue:"
		saving    = " save_output:"
		databases = " list_connections list_databases list_tables describe_table run_query sql:"
		posts     = " search_posts get_post list_posts post:"
	)
	for settings, granted := range map[string]string{
		"HTTP_ALLOW_ANONYMOUS=true":                    "",
		"HTTP_ALLOW_FILES=false":                       posts,
		"HTTP_ALLOW_FILES=true":                        posts + files,
		"HTTP_ALLOW_WRITES=true":                       posts + saving,
		"HTTP_DATABASES=shop":                          posts + databases,
		"HTTP_ALLOW_FILES=true HTTP_ALLOW_WRITES=true": posts + files + saving + " git_clone",
	} {
		t.Run(settings, func(t *testing.T) {
			user, output := withEverything(t)
			client := user.Set(strings.Fields(settings)...).ConnectHTTP()
			has := func(name string) bool { return strings.Contains(granted+" ", " "+name+" ") }
			checkTools(t, client, has)
			checkFiles(t, client, user, has("files:"))

			list, err := client.ListTools(t.Context(), nil)
			check.OK(t, err)
			check.Equal(t, strings.Contains(accesstest.Text(list), `"save_output"`), has("save_output:"))
			_, err = client.Try(t.Context(), "ollama_chat", `{"prompt":"Hi","output_name":"a"}`)
			saved, _ := os.ReadDir(output)
			check.Equal(t, []bool{err == nil, len(saved) == 1}, []bool{has("save_output:"), has("save_output:")})

			health := client.Call("ollama_health", "{}")
			check.Lacks(t, health, user.Model.URL, user.State, "payroll", "off  ")
			check.Equal(t, strings.Contains(health, user.Root), has("files:"))
		})
	}
}

func checkTools(t *testing.T, client *rig.Client, has func(string) bool) {
	t.Helper()
	listed := " " + strings.Join(client.ToolNames(), " ") + " "
	for _, tool := range tools.All() {
		granted := has(tool.Name) || strings.HasPrefix(tool.Name, "ollama_")
		if strings.Contains(listed, " "+tool.Name+" ") != granted {
			t.Errorf("%s is granted: %v; listed:%s", tool.Name, granted, listed)
		}
		if !granted {
			check.Has(t, client.Refused(tool.Name, "{}"), "is not available")
		}
	}
	for _, kind := range tools.SourceKinds() {
		if !has(kind.Prefix) {
			check.Has(t, client.Refused("ollama_chat", fmt.Sprintf(`{"prompt":"Hi","files":["%sexample/a#1"]}`, kind.Prefix)), "is refused, since")
		}
	}
}

func checkFiles(t *testing.T, client *rig.Client, user *rig.User, granted bool) {
	t.Helper()
	path := user.Write("a.txt", "the file's text")
	_, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file://" + path})
	check.Equal(t, err == nil, granted)
	check.Equal(t, client.InitializeResult().Capabilities.Resources != nil, granted)
	if roots, err := client.ListResources(t.Context(), nil); err == nil {
		check.Equal(t, len(roots.Resources) > 0, granted)
	}
	_, err = client.Try(t.Context(), "ollama_chat", fmt.Sprintf(`{"prompt":"Hi","files":[%q]}`, path))
	check.Equal(t, []bool{err == nil, len(user.Model.Chats()) > 0}, []bool{granted, granted})
	check.Has(t, client.Call("ollama_chat", `{"prompt":"Hi","inline_files":[{"name":"a","content":"b"}]}`), "done_reason=stop")
}

func TestHTTPHasRootsOfItsOwn(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t)
	shared, private := check.Write(t, user.Home, "shared/a.txt", "shared"), user.Write("b.txt", "private")
	server := user.Set("HTTP_ALLOW_FILES=true", "HTTP_FILE_ROOTS="+user.Home+"/shared").StartHTTP()
	client := server.Connect()
	check.Equal(t, client.Call("read_file", fmt.Sprintf(`{"path":%q}`, shared)), "shared")
	client.Refused("read_file", fmt.Sprintf(`{"path":%q}`, private))
	check.Lacks(t, client.Refused("read_file", `{"path":"/elsewhere"}`), user.Root)
	check.Has(t, server.Err.String(), "roots=["+user.Home+"/shared]", `features="reading files`)

	// Neither the project folder nor the token is for HTTP.
	client = user.Set("HTTP_FILE_ROOTS=", "FILE_ROOTS=", "CLAUDE_PROJECT_DIR="+user.Root).ConnectHTTP()
	check.Has(t, client.Refused("read_file", fmt.Sprintf(`{"path":%q}`, private)), "set FILE_ROOTS")
	client = user.Set("FILE_ROOTS=" + user.Home).ConnectHTTP()
	check.Lacks(t, client.Refused("read_file", fmt.Sprintf(`{"path":%q}`, user.State+"/token")), server.Token)
}

func TestErrorsDoNotSayWhereOllamaIs(t *testing.T) {
	t.Parallel()
	nowhere := rig.FreeAddress(t)
	client := rig.NewUser(t).Set("OLLAMA_URL=http://someone:secret@"+nowhere, "HTTP_ALLOW_ANONYMOUS=true").ConnectHTTP()
	for tool, args := range map[string]string{"ollama_health": "{}", "ollama_list_models": "{}", "ollama_chat": `{"prompt":"Hi"}`} {
		refusal := client.Refused(tool, args)
		check.Has(t, refusal, "cannot reach Ollama", "connection refused", "ollama serve")
		check.Lacks(t, refusal, "127.0.0.1", "someone")
	}
	check.Has(t, client.Refused("ollama_job", "{}"), "there is no list")
}
