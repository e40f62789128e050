package repo

import "path/filepath"

// OpenFromHere is [OpenAround], but that outside git it takes the nearest folder that
// also holds the working directory. An overlay that the user names can then reach its base.
func OpenFromHere(typed string) (*Repo, string, error) {
	r, p, err := OpenAround(typed)
	if err != nil || r.git {
		return r, p, err
	}
	for above := "."; ; above = filepath.Join(above, "..") {
		wider, err := Open(above, nil, "")
		if err != nil {
			return nil, "", err
		}
		if inside, holds := wider.Locate(typed); holds {
			return wider, inside, nil
		}
		if wider.Root == filepath.Dir(wider.Root) {
			return r, p, nil // it is on another volume
		}
	}
}
