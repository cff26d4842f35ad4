package config

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // Windows and slim containers have no zones of their own.
)

// zone parses TZ. Other programs share that variable, so it is looked at only if there are posts.
func (p *Posts) zone(value string) (err error) {
	name := strings.TrimPrefix(value, ":")
	if p.Dir == "" || strings.HasPrefix(name, "/") {
		name = "Local"
	}
	if p.Zone, err = time.LoadLocation(name); err != nil {
		return errors.New("want a zone's name, such as Asia/Tokyo")
	}
	return nil
}
