package config

import (
	"errors"
	"strings"

	"mcpd/pkg/database"
)

// connection parses the setting MCPD_DB_<NAME>.
func (s *Settings) connection(setting string) parser {
	return func(value string) error {
		name, _ := strings.CutPrefix(setting, connectionPrefix)
		if name == "" || name == setting {
			return errors.New("want a name for the connection, as in MCPD_DB_SHOP")
		}
		if _, err := database.Open(name, value, 0, nil); err != nil {
			return err
		}
		s.SQL.Connections = append(s.SQL.Connections, Connection{Name: strings.ToLower(name), URL: value})
		return nil
	}
}
