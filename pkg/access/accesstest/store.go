package accesstest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

func invalid(why string) *Refusal {
	return &Refusal{Status: http.StatusBadRequest, Code: 12130, Message: "access.api.error.invalid_request: " + why}
}

// storeApp replaces the application at an index with the body, or at -1 makes a new one. Nothing that the body lacks is kept.
func (a *API) storeApp(scope string, at int, body Object) (Object, *Refusal) {
	own := a.stamp("app")
	own["aud"] = fmt.Sprintf("%064x", a.serial)
	for key := range own {
		if _, sent := body[key]; sent {
			return nil, invalid(key + " is read-only")
		}
		if at >= 0 && key != "updated_at" {
			own[key] = a.apps[at][key]
		}
	}
	if body["type"] == nil || body["domain"] == nil {
		return nil, invalid("type and domain are required")
	}
	if at < 0 && slices.ContainsFunc(a.apps, func(app Object) bool { return app["domain"] == body["domain"] }) {
		return nil, &Refusal{Status: http.StatusConflict, Code: 11010, Message: "access.api.error.application_already_exists"}
	}
	if refusal := checkOAuth(body["oauth_configuration"]); refusal != nil {
		return nil, refusal
	}
	if refusal := a.linkPolicies(body); refusal != nil {
		return nil, refusal
	}
	maps.Copy(body, own)
	if a.owners[own["id"]] = scope; at < 0 {
		a.apps = append(a.apps, body)
	} else {
		a.apps[at] = body
	}
	return Object{"result": a.shown(body)}, nil
}

// checkOAuth also respells the durations, which Cloudflare is free to do.
func checkOAuth(oauth any) *Refusal {
	grant, _ := At(oauth, "grant").(Object)
	for _, key := range []string{"access_token_lifetime", "session_duration"} {
		if value, sent := grant[key]; sent {
			length, err := time.ParseDuration(fmt.Sprint(value))
			if err != nil {
				return invalid(key + " is not a duration")
			}
			grant[key] = length.String()
		}
	}
	uris, _ := At(oauth, "dynamic_client_registration", "allowed_uris").([]any)
	if slices.ContainsFunc(uris, func(uri any) bool { return !strings.HasPrefix(fmt.Sprint(uri), "https://") }) {
		return invalid("allowed_uris must use https")
	}
	return nil
}

// linkPolicies turns a policy that is sent whole into a private copy.
func (a *API) linkPolicies(app Object) *Refusal {
	var links, precedences []any
	for _, sent := range objects(app["policies"]) {
		link := Object{"id": sent["id"], "precedence": sent["precedence"]}
		switch {
		case sent["decision"] != nil:
			maps.Copy(sent, a.stamp("copy"))
			sent["reusable"], link["id"] = false, sent["id"]
			a.policies = append(a.policies, sent)
		case !slices.ContainsFunc(a.policies, withID(sent["id"])):
			return invalid("unknown policy")
		case slices.Contains(precedences, sent["precedence"]):
			return invalid("policy precedences must be unique")
		}
		links, precedences = append(links, link), append(precedences, sent["precedence"])
	}
	app["policies"] = links
	return nil
}

func (a *API) storePolicy(at int, body Object) (Object, *Refusal) {
	if body["name"] == nil || body["decision"] == nil || len(objects(body["include"])) == 0 || body["id"] != nil {
		return nil, invalid("name, decision and include are required, and id is read-only")
	}
	maps.Copy(body, a.stamp("policy"))
	if body["reusable"] = true; at < 0 {
		a.policies = append(a.policies, body)
	} else {
		body["id"], body["uid"] = a.policies[at]["id"], a.policies[at]["uid"]
		a.policies[at] = body
	}
	return Parse(Text(Object{"result": body})), nil
}
