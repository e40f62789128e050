//go:build !unix

package cache

import "io/fs"

// On Windows, the user's cache folder passes its access list on to what is in it.
func isOwn(fs.FileInfo) bool { return true }
