package ollama

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
)

// Measures is what has been seen of a model, kept between runs.
type Measures struct {
	// Scale turns estimated tokens into this model's. It is at least 1.
	Scale float64 `json:"scale"`
	// The speeds are in tokens a second, and 0 until they are measured.
	PromptSpeed float64 `json:"prompt_speed"`
	OutputSpeed float64 `json:"output_speed"`
}

// fewestMeasured is how many tokens it takes for a measure to be more than noise.
const fewestMeasured = 200

// Observe takes in a reply to a prompt of the given estimated size.
func (m *Measures) Observe(estimated int, reply Reply) {
	// Far below the estimate, the count left out a cached prefix.
	if seen := float64(reply.PromptTokens) / float64(estimated); estimated >= fewestMeasured && seen > 0.5 {
		// It comes down by halves, so that one dense file does not split all later work.
		m.Scale = max(1, seen, (m.Scale+seen)/2)
	}
	if reply.PromptTokens >= fewestMeasured && reply.PromptTime > 0 {
		// A cached prompt looks a hundred times as fast, so the speed rises slowly.
		speed := float64(reply.PromptTokens) / reply.PromptTime.Seconds()
		if m.PromptSpeed == 0 || speed < m.PromptSpeed {
			m.PromptSpeed = speed
		} else if speed < 10*m.PromptSpeed {
			m.PromptSpeed = (m.PromptSpeed + speed) / 2
		}
	}
	if reply.OutputTokens >= fewestMeasured/10 && reply.OutputTime > 0 {
		m.OutputSpeed = float64(reply.OutputTokens) / reply.OutputTime.Seconds()
	}
}

// Measures returns what is known of a model.
func (c *Client) Measures(model Model) (measures Measures) {
	if data, err := c.Memory.Read(measuresFile(model)); err != nil || json.Unmarshal(data, &measures) != nil {
		measures = Measures{}
	}
	measures.Scale = max(measures.Scale, 1)
	return measures
}

// Remember stores a model's measures if they have moved enough to matter.
func (c *Client) Remember(model Model, before, after Measures) {
	moved := func(a, b, share float64) bool { return math.Abs(a-b) > share*a }
	if !moved(before.Scale, after.Scale, 0.02) && !moved(before.PromptSpeed, after.PromptSpeed, 0.2) && !moved(before.OutputSpeed, after.OutputSpeed, 0.2) {
		return
	}
	if data, err := json.Marshal(after); err == nil {
		_ = c.Memory.Write(measuresFile(model), data) // They are measured again otherwise.
	}
}

func measuresFile(model Model) string {
	sum := sha256.Sum256([]byte(model.Name + "@" + model.Digest))
	return fmt.Sprintf("%x.json", sum[:12])
}
