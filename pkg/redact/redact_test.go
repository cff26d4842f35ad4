package redact

import (
	"strings"
	"testing"

	"mcpd/internal/check"
)

// The credentials are put together here so that no scanner takes this file for a leak.
var (
	filler  = strings.Repeat("aB3d", 20)
	keyLine = filler[:64]
	begin   = "-----BEGIN RSA " + "PRIVATE KEY-----"
	end     = "-----END RSA " + "PRIVATE KEY-----"
)

func TestCredentialsAreReplaced(t *testing.T) {
	const key = "[redacted private key]"
	for text, want := range map[string]string{
		"t = ghp_" + filler[:36] + ";":                                                      "t = [redacted GitHub token];",
		"github_pat_" + filler[:22] + "_" + filler[:59]:                                     "[redacted GitHub token]",
		"id=AKIA" + "ABCDEFGH12345678\n":                                                    "id=[redacted AWS key]\n",
		"aws_secret_access_key = " + filler[:40]:                                            "aws_secret_access_key = [redacted AWS secret key]",
		`"xoxb-` + `123456789012-` + filler[:24] + `"`:                                      `"[redacted Slack token]"`,
		"KEY=sk-ant-api03-" + filler:                                                        "KEY=[redacted Anthropic key]",
		`"a\nsk-proj-` + filler + `"`:                                                       `"a\n[redacted OpenAI key]"`,
		"postgres://app:s3cr@t@db:5432/shop":                                                "postgres://app:[redacted password]@db:5432/shop",
		"postgres://app:ab/cd+Ef9=@db/x":                                                    "postgres://app:[redacted password]@db/x",
		"jdbc:postgresql://db/x?user=a&password=s3cr3t&ssl=true":                            "jdbc:postgresql://db/x?user=a&password=[redacted password]&ssl=true",
		`"Server=db;Password=s3cr3t;"`:                                                      `"Server=db;Password=[redacted password];"`,
		"redis://:hunter2@cache":                                                            "redis://:[redacted password]@cache",
		"a\n" + begin + "\n" + keyLine + "\nAb==\n" + end + "\nb":                           "a\n" + strings.Repeat(key+"\n", 4) + "b",
		`{"k":"` + begin + `\n` + keyLine + `\n` + end + `\n"}`:                             `{"k":"` + key + `\n"}`,
		begin + "\n" + keyLine + "\nthe log was cut here":                                   key + "\n" + key + "\nthe log was cut here",
		begin + "\nProc-Type: 4,ENCRYPTED\n\n" + keyLine + "\n" + end:                       strings.Repeat(key+"\n", 4) + key,
		`"` + begin + `\n" +` + "\n\t\"" + keyLine + `\n" +` + "\n\t\"" + end + `"`:         `"` + key + "\n" + key + "\n" + key + `"`,
		"12:00 " + begin + "\n12:00 " + keyLine + "\n12:00 tail Ab==\n12:00 " + end + "\nx": "12:00 " + strings.Repeat(key+"\n", 4) + "x",
	} {
		check.Equal(t, String(text), want)
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"https://example.com:8080/a@b", "http://localhost:3000?to=a@example.com", "git@example.com:a/b.git",
		"postgres://app:${PASSWORD}@db", "mysql://%s:%s@%s", "https://user:<password>@host", "task-" + filler,
		"http://localhost:5173/@vite/client", "http://host:port/user@host", "oci://registry:5000/Image@sha256", "file://c:/Users/a@b",
		`"/in?password=" + p`, "/in?u=%s&password=%s", "ok&&password==given", "?password=${secret}", "?password={{ secret }}", "?password=[redacted password]",
		"ghp_short", "const header = \"" + begin + "\"\nfunc parse(text string) {\n\treturn text\n}\nconst footer = \"" + end + "\"",
		"-----BEGIN PUBLIC KEY-----\n" + keyLine + "\n-----END PUBLIC KEY-----",
	} {
		check.Equal(t, String(text), text)
	}
}

func TestHitsGiveRows(t *testing.T) {
	_, hits := Text("a\n" + begin + "\n" + keyLine + "\n" + end + "\nb\nx://u:p@h\n")
	check.Equal(t, hits, []Hit{{"private key", 1, 3}, {"password", 5, 1}})
}

func FuzzLinesKeepTheirNumbers(f *testing.F) {
	f.Add("a\n" + begin + "\n" + keyLine + "\n" + end + "\nx://u:p@h")
	f.Add(begin + begin + "\n\n" + end)
	f.Fuzz(func(t *testing.T, text string) {
		check.Equal(t, strings.Count(String(text), "\n"), strings.Count(text, "\n"))
	})
}

func TestACredentialIsFoundAtAnyOffset(t *testing.T) {
	key := "AKIA" + strings.Repeat("Q", 16)
	for offset := range 32 {
		before := strings.Repeat(" ", offset)
		check.Equal(t, String(before+key), before+Mark("AWS key"))
	}
}
