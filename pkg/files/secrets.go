package files

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpd/internal/lazy"
)

// All in lower case.
var (
	secretFolders = []string{
		".git", ".hg", ".svn", ".ssh", ".aws", ".azure", ".gcloud", ".oci", ".gnupg", ".kube", ".terraform", ".terraform.d",
		".pulumi", ".password-store", ".cloudflared", ".wrangler", ".secrets", ".mozilla", ".thunderbird", ".pki",
	}
	// secretChildren are secret only inside a folder of the given name.
	secretChildren = []struct{ parent, name string }{
		{".config", "gh"}, {".config", "hub"}, {".config", "glab-cli"}, {".config", "gcloud"}, {".config", "op"},
		{".config", "sops"}, {".config", "doctl"}, {".config", "github-copilot"}, {".config", "google-chrome"},
		{".config", "chromium"}, {".config", "mcpd"}, {"state", "mcpd"}, {"roaming", "gcloud"}, {"roaming", "github cli"},
		{".docker", "config.json"}, {".m2", "settings.xml"}, {".m2", "settings-security.xml"}, {".gradle", "gradle.properties"},
		{".bundle", "config"}, {".cursor", "mcp.json"}, {"user", "mcp.json"}, {"huggingface", "token"}, {"huggingface", "stored_tokens"}, {"library", "keychains"},
		{"share", "keyrings"}, {"run", "secrets"}, {"run", "credentials"}, {"etc", "shadow"}, {"etc", "gshadow"},
	}
	secretNames = []string{
		".npmrc", ".yarnrc.yml", ".netrc", "_netrc", ".pypirc", ".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", ".htpasswd",
		".git-credentials", ".dockercfg", ".vault-token", ".vault_pass", ".s3cfg", ".boto", ".dev.vars", ".terraformrc",
		".claude.json", ".credentials.json", ".secrets", "claude_desktop_config.json", "app_local.php", "wp-config.php",
		"auth.json", "credentials", "credentials.json", "credentials.toml", "credentials.yml", "credentials.yaml",
		"secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml", "kubeconfig", "rclone.conf",
		"application_default_credentials.json", "local.settings.json",
	}
	secretExtensions = []string{
		".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx", ".ovpn",
		".tfstate", ".tfvars", ".kubeconfig",
	}
	secretPatterns = []string{
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", "client_secret*.json", "service-account*.json",
		"service_account*.json", "serviceaccount*.json", "*.tfstate.*", "*.tfvars.json", ".*_history",
	}
	backupExtensions = []string{".bak", ".backup", ".old", ".orig", ".save", ".swp"}
	exampleWords     = []string{"example", "sample", "template", "dist", "tpl", "tmpl"}
)

// IsSecret reports whether the secret rules cover a slash-separated file path, by its text alone.
func IsSecret(name string) bool { return secretPath(fold(name), false) }

func secretPath(folded string, isDir bool) bool {
	parent := ""
	for {
		name, rest, more := strings.Cut(folded, "/")
		if secretEntry(parent, name, more || isDir) {
			return true
		}
		if !more {
			return false
		}
		parent, folded = name, rest
	}
}

// secretEntry judges one folded name inside the folder called parent.
func secretEntry(parent, name string, isDir bool) bool {
	// Windows drops a trailing dot or space, and editors add a ~.
	name, parent = strings.TrimRight(name, ". ~"), strings.TrimRight(parent, ". ")
	for _, child := range secretChildren {
		if child.name == name && child.parent == parent {
			return true
		}
	}
	// A copy such as name.bak or name.2 holds the same secrets.
	if extension := path.Ext(name); !isDir && extension != name && len(extension) > 1 &&
		(slices.Contains(backupExtensions, extension) || strings.Trim(extension, ".0123456789") == "") &&
		secretEntry(parent, strings.TrimSuffix(name, extension), false) {
		return true
	}
	if original := originalOf(name); original != name && secretEntry(parent, original, isDir) {
		return true
	}
	if strings.HasPrefix(name, ".env") {
		return !isExample(name)
	}
	return slices.Contains(secretFolders, name) || (!isDir && secretFile(name))
}

var copyMark = lazy.Regexp(`(?: ?\(\d+\)| (?:- )?copy| \((?:another )?copy\)| \d+)+(\.[^. ]+)?$`)

// originalOf undoes the names that Emacs, browsers and file managers give a copy: #a#, a (1).json, a copy 2.php.
func originalOf(name string) string {
	if name = strings.Trim(name, "#"); !strings.ContainsAny(name, " (") {
		return name
	}
	return copyMark().ReplaceAllString(name, "$1")
}

func secretFile(name string) bool {
	extension := path.Ext(name)
	switch {
	case extension == ".pub", extension == ".env" && isExample(name):
		return false
	case slices.Contains(secretNames, name), slices.Contains(secretExtensions, extension):
		return true
	}
	return slices.ContainsFunc(secretPatterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The patterns are well formed.
		return matched
	})
}

// isExample reports whether an env file's name ends as .env.example and sample.env do.
func isExample(name string) bool {
	name = strings.TrimSuffix(name, ".env")
	return slices.Contains(exampleWords, name[strings.LastIndexAny(name, ".-_")+1:])
}

// fold maps every spelling that some file system takes for the same name to one.
func fold(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return strings.Map(func(r rune) rune {
				if unicode.Is(unicode.Cf, r) {
					return -1
				}
				return unicode.ToLower(unicode.ToUpper(r))
			}, name)
		}
	}
	return strings.ToLower(name)
}
