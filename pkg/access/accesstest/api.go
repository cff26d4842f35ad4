// Package accesstest holds stand-ins for Cloudflare, which tests cannot reach: its API, a team
// domain, and Access in front of an origin. They are as strict as Cloudflare is said to be, and
// share no code with the product. Their JSON is untyped, since unknown fields are the point.
package accesstest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The stand-in's credentials.
const (
	Token     = "stand-in-api-token-0123456789abcdefghijk"
	AccountID = "account1"
	ZoneID    = "zone1"
	// pageSize is the most that a page holds, whatever is asked for.
	pageSize = 5
)

// Object is any JSON object.
type Object = map[string]any

// Parse reads an Object, with exact numbers. It panics on bad JSON.
func Parse(text string) (parsed Object) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&parsed); err != nil {
		panic(err)
	}
	return parsed
}

// Text returns a value's JSON, with sorted keys.
func Text(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Refusal is an error answer.
type Refusal struct {
	Status, Code        int
	Message, RetryAfter string
}

// API is the stand-in for Cloudflare's API.
type API struct {
	*httptest.Server

	mu         sync.Mutex
	teamDomain string
	// apps link to policies as a PUT does. owners has each one's scope.
	apps, policies []Object
	owners         map[any]string
	requests       []string
	interfere      func(request string, body Object) *Refusal
	serial         int
}

// NewAPI starts an account with no applications.
func NewAPI(teamDomain string) *API {
	a := &API{teamDomain: teamDomain, owners: map[any]string{}}
	a.Server = httptest.NewServer(http.HandlerFunc(a.serve))
	return a
}

// Interfere sets a function that sees each request, as "PUT apps/ID", before the API does. It may change the body, or refuse.
func (a *API) Interfere(interfere func(request string, body Object) *Refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.interfere = interfere
}

// Writes returns the requests other than GET since the last call.
func (a *API) Writes() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	writes := slices.DeleteFunc(a.requests, func(request string) bool { return strings.HasPrefix(request, "GET ") })
	a.requests = nil
	return append([]string{}, writes...)
}

// Add stores an application of the account's, given as a GET shows it, and returns its ID.
func (a *API) Add(app string) string { return a.AddTo("accounts/"+AccountID, app) }

// AddTo is Add for any owner. An application with the same ID is replaced.
func (a *API) AddTo(scope, app string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	stored := a.stamp("app")
	stored["aud"] = fmt.Sprintf("%064x", a.serial)
	maps.Copy(stored, Parse(app))
	var links []any
	for _, policy := range objects(stored["policies"]) {
		links = append(links, Object{"id": policy["id"], "precedence": policy["precedence"]})
		a.policies = append(slices.DeleteFunc(a.policies, withID(policy["id"])), policy)
	}
	stored["policies"], a.owners[stored["id"]] = links, scope
	a.apps = append(slices.DeleteFunc(a.apps, withID(stored["id"])), stored)
	return stored["id"].(string)
}

// Apps returns every application as a GET shows it.
func (a *API) Apps() (apps []Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, app := range a.apps {
		apps = append(apps, a.shown(app))
	}
	return apps
}

func withID(id any) func(Object) bool { return func(o Object) bool { return o["id"] == id } }

func objects(list any) (found []Object) {
	items, _ := list.([]any)
	for _, item := range items {
		object, _ := item.(Object)
		found = append(found, object)
	}
	return found
}

// At returns the value at a path of keys, or nil.
func At(value any, path ...string) any {
	for _, key := range path {
		object, _ := value.(Object)
		value = object[key]
	}
	return value
}

func (a *API) stamp(kind string) Object {
	a.serial++
	id, now := kind+strconv.Itoa(a.serial), time.Now().UTC().Format(time.RFC3339Nano)
	return Object{"id": id, "uid": id, "created_at": now, "updated_at": now}
}

func (a *API) shown(app Object) Object {
	shown, policies := maps.Clone(app), []any{}
	for _, link := range objects(app["policies"]) {
		policy := maps.Clone(a.policies[slices.IndexFunc(a.policies, withID(link["id"]))])
		policy["precedence"] = link["precedence"]
		policies = append(policies, policy)
	}
	shown["policies"] = policies
	return Parse(Text(shown))
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	answer, refusal := a.answer(r)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case refusal != nil:
		w.Header().Set("Retry-After", refusal.RetryAfter)
		w.WriteHeader(refusal.Status)
		answer = Object{"result": nil, "errors": []Object{{"code": refusal.Code, "message": refusal.Message}}}
	case r.Method == http.MethodPost:
		w.WriteHeader(http.StatusCreated)
	}
	answer["success"] = refusal == nil
	fmt.Fprint(w, Text(answer))
}

func (a *API) answer(r *http.Request) (Object, *Refusal) {
	scope, resource, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/access/")
	var body Object
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case len(token) != len(Token):
		return nil, &Refusal{Status: http.StatusBadRequest, Code: 6003, Message: "Invalid request headers"}
	case token != Token || (scope != "accounts/"+AccountID && scope != "zones/"+ZoneID):
		return nil, &Refusal{Status: http.StatusForbidden, Code: 10000, Message: "Authentication error"}
	case r.Method != http.MethodGet && (decoder.Decode(&body) != nil || r.Header.Get("Content-Type") != "application/json"):
		return nil, invalid("the body is not JSON")
	}
	request := r.Method + " " + resource
	a.mu.Lock()
	a.requests = append(a.requests, request)
	interfere := a.interfere
	a.mu.Unlock()
	if interfere != nil {
		if refusal := interfere(request, body); refusal != nil {
			return nil, refusal
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.route(r, scope, resource, body)
}

func (a *API) route(r *http.Request, scope, resource string, body Object) (Object, *Refusal) {
	kind, id, _ := strings.Cut(resource, "/")
	app, policy := slices.IndexFunc(a.apps, withID(id)), slices.IndexFunc(a.policies, withID(id))
	switch request := r.Method + " " + kind; {
	case request == "GET organizations":
		return Object{"result": Object{"auth_domain": a.teamDomain}}, nil
	case request == "GET apps" && id == "":
		var owned []Object
		for _, app := range a.apps {
			if a.owners[app["id"]] == scope {
				owned = append(owned, a.shown(app))
			}
		}
		return page(r, owned), nil
	case request == "POST apps" && id == "":
		return a.storeApp(scope, -1, body)
	case kind == "apps" && (app < 0 || a.owners[id] != scope):
		return nil, &Refusal{Status: http.StatusNotFound, Code: 11021, Message: "access.api.error.unknown_application"}
	case request == "GET apps":
		return Object{"result": a.shown(a.apps[app])}, nil
	case request == "PUT apps":
		return a.storeApp(scope, app, body)
	case request == "GET policies" && id == "":
		return page(r, a.policies), nil
	case (request == "POST policies" && id == "") || (request == "PUT policies" && policy >= 0):
		return a.storePolicy(policy, body)
	}
	return nil, &Refusal{Status: http.StatusMethodNotAllowed, Code: 10405, Message: "Method not allowed"}
}

func page(r *http.Request, all []Object) Object {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	first := min(max(number-1, 0)*pageSize, len(all))
	items := append([]Object{}, all[first:min(first+pageSize, len(all))]...)
	return Parse(Text(Object{"result": items, "result_info": Object{"page": number, "per_page": pageSize, "count": len(items), "total_count": len(all)}}))
}
