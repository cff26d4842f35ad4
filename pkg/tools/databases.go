package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpd/pkg/config"
	"mcpd/pkg/database"
	"mcpd/pkg/source"
)

// diagnosisWait keeps a database that is down from holding up a health check.
const diagnosisWait = 2 * time.Second

func needsDatabases(g *config.Grants) config.Feature { return g.Databases }

// ConnectionArg is the argument that the database tools share.
type ConnectionArg struct {
	Connection string `json:"connection" audit:"keep" help:"An id from list_connections"`
}

// DatabaseArgs are the arguments of list_tables.
type DatabaseArgs struct {
	ConnectionArg
	Database string `json:"database" audit:"keep" help:"A name from list_databases"`
}

// connection returns a granted one. Any other is not known to exist.
func (b *Toolbox) connection(id string) (*database.Connection, error) {
	var ids []string
	for _, connection := range b.databases {
		if strings.EqualFold(connection.ID, id) {
			return connection, nil
		}
		ids = append(ids, connection.ID)
	}
	return nil, fmt.Errorf("there is no connection %.60q. The connections are: %s", id, strings.Join(ids, ", "))
}

// grantedDatabases returns the granted connections, none of them open yet.
func grantedDatabases(settings config.SQL, grants *config.Grants) (connections database.Connections) {
	for _, granted := range grants.Connections {
		// Loading the settings has refused any URL that fails here.
		if connection, err := database.Open(granted.Name, granted.URL, settings.Timeout, settings.AllowFunctions); err == nil {
			connections = append(connections, connection)
		}
	}
	return connections
}

// diagnoseDatabases warns of each connection that fails, or whose user could write.
func diagnoseDatabases(ctx context.Context, b *Toolbox) []string {
	ctx, cancel := context.WithTimeoutCause(ctx, diagnosisWait, fmt.Errorf("no answer within %s. Check that the server is up", diagnosisWait))
	defer cancel()
	warnings := make([]string, len(b.databases))
	var group sync.WaitGroup
	for i, connection := range b.databases {
		group.Go(func() {
			if power, err := connection.WritePower(ctx); err != nil {
				warnings[i] = "connection " + err.Error()
			} else if power != "" {
				warnings[i] = fmt.Sprintf("the user of connection %s could write: %s. Queries are guarded, but give it a user "+
					"that can only read (see docs/databases.md)", connection.ID, source.Printable(power))
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}
