// Package progress carries word of long work to whoever waits for it.
package progress

import "fmt"

// Update is the state of one call.
type Update struct {
	// Stage names the kind of work. A listener that thins out updates still passes on each new stage.
	Stage   string `json:"stage"`
	Message string `json:"message"`
	// Model is the model at work, if there is one.
	Model string `json:"model,omitempty"`
	// Done and Total count the parts of split work. Total is 0 otherwise.
	Done  int `json:"done,omitempty"`
	Total int `json:"total,omitempty"`
}

func (u Update) String() string {
	if u.Total == 0 {
		return u.Message
	}
	return fmt.Sprintf("%d of %d parts done; %s", u.Done, u.Total, u.Message)
}

// Func receives updates, from any goroutine. It must not block.
type Func func(Update)

// Report passes u on. A nil Func discards it.
func (f Func) Report(u Update) {
	if f != nil {
		f(u)
	}
}
