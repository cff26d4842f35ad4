package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"

	"mcpd/pkg/files"
)

const sarifRule = "defect"

// SARIF is a report in SARIF 2.1.0, ready for encoding as JSON.
type SARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Rules   []sarifDescriptor `json:"rules"`
}

type sarifDescriptor struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID       string          `json:"ruleId"`
	Level        string          `json:"level"`
	Message      sarifText       `json:"message"`
	Locations    []sarifLocation `json:"locations"`
	Fingerprints struct {
		Evidence string `json:"evidence/v1"`
	} `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int       `json:"startLine"`
			Snippet   sarifText `json:"snippet"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifText struct {
	Text string `json:"text"`
}

// SARIF converts the report. Paths are relative to their repository, or else to the local folder base.
func (r *Report) SARIF(version, base string) SARIF {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{ExecutionSuccessful: r.Complete}}}
	run.Tool.Driver = sarifDriver{Name: "mcpd", Version: version, Rules: []sarifDescriptor{
		{ID: sarifRule, ShortDescription: sarifText{"A defect reported by a local model, with its quote checked"}},
	}}
	for _, note := range append(r.Uncovered.Notes(), r.Unread...) {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"error", sarifText{note}})
	}
	for _, note := range r.Notes {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"note", sarifText{note}})
	}
	// Equal lines of one file are told apart by their order, or a consumer would merge their findings.
	seen := map[string]int{}
	for _, finding := range r.Findings {
		result := finding.sarif(base)
		fingerprint := &result.Fingerprints.Evidence
		seen[*fingerprint]++
		*fingerprint += fmt.Sprint(":", seen[*fingerprint])
		run.Results = append(run.Results, result)
	}
	return SARIF{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func (f Finding) sarif(base string) sarifResult {
	var location sarifLocation
	location.Physical.Artifact.URI = f.uri(base)
	location.Physical.Region.StartLine = max(f.Line, 1)
	location.Physical.Region.Snippet.Text = f.Evidence
	message := f.message()
	if f.Scenario != "" {
		message += "\nWhen: " + f.Scenario
	}
	if f.Fix != "" {
		message += "\nFix: " + f.Fix
	}
	result := sarifResult{
		RuleID: sarifRule, Level: [...]string{"note", "note", "warning", "error"}[f.Severity.rank()],
		Message: sarifText{message}, Locations: []sarifLocation{location},
	}
	result.Fingerprints.Evidence = fmt.Sprintf("%.16x", sha256.Sum256([]byte(location.Physical.Artifact.URI+"\n"+squeeze(f.Evidence))))
	return result
}

func (f Finding) uri(base string) string {
	rel := filepath.ToSlash(f.File)
	if f.path != "" {
		var inside bool
		if rel, inside = files.Within(cmp.Or(files.RepositoryTop(f.path), base), f.path); !inside {
			return files.URI(f.path)
		}
	}
	return (&url.URL{Path: rel}).String()
}
