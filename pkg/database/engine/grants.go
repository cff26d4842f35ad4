package engine

import (
	"regexp"
	"strings"
)

// BeyondReading finds a privilege that does more than read in the lines of SHOW GRANTS.
// It quotes no more of a line than that, since the rest can hold a password's hash.
func BeyondReading(grants []string) string {
	grant := regexp.MustCompile(`^GRANT (.*?) ON (.*?) TO `)
	columns := regexp.MustCompile(` ?\(.*?\)`)
	reading := regexp.MustCompile(`^(SELECT|USAGE|PROCESS|EXECUTE|REPLICATION CLIENT|\w+ MONITOR|SHOW.*|dictGet)$`)
	for _, line := range grants {
		found := grant.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		for privilege := range strings.SplitSeq(columns.ReplaceAllString(found[1], ""), ",") {
			if privilege = strings.TrimSpace(privilege); !reading.MatchString(privilege) {
				return "it has " + privilege + " on " + found[2]
			}
		}
	}
	return ""
}
