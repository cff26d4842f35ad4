package cli

import "os"

// pipeHoldsInput assumes so, since a pipe there cannot be polled.
func pipeHoldsInput(*os.File) bool { return true }
