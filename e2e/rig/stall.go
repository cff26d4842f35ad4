package rig

import (
	"fmt"

	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

// Stall has each chat say something, and then wait until it is let go or the client hangs up.
func (u *User) Stall() (letGo chan struct{}) {
	letGo = make(chan struct{})
	u.Model.Answer(func(c *ollamatest.Chat) {
		c.Say("so far")
		select {
		case <-letGo:
			c.Reply(" and the rest")
		case <-c.Gone:
		}
	})
	return letGo
}

// AwaitRunning waits until the model has that many chats in progress.
func (u *User) AwaitRunning(want int) {
	u.t.Helper()
	check.Eventually(u.t, fmt.Sprint(want, " chats are running"), func() bool {
		now, _ := u.Model.Running()
		return now == want
	})
}
