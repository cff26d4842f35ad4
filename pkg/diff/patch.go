package diff

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

// Secret is why a file that the secret rules cover is omitted.
const Secret = "secret"

// Patch is the changes to some files, before any of them is fit to show.
type Patch struct {
	Files []File
	// Folder is where the files are. It is the zero Place if they are not on this machine.
	Folder files.Place
	// Hides reports whether the secret rules cover a file's name.
	Hides func(name string) bool
}

// AddTo adds a document for each file whose text changed, and names the other files.
func (p Patch) AddTo(set *source.Set) error {
	var textless []string
	err := p.screen(set, func(file File, document source.Document) error {
		if document.Text == "" {
			textless = append(textless, file.label())
			return nil
		}
		return set.Add(document)
	})
	if len(textless) > 0 {
		set.Note("no line changed in: " + source.Some(textless, ", "))
	}
	return err
}

// Text returns the patch in git's format. What it leaves out or redacts goes into the account.
func (p Patch) Text(account *source.Set) (string, error) {
	var out strings.Builder
	err := p.screen(account, func(file File, document source.Document) error {
		file.writeHeader(&out)
		out.WriteString(document.Text)
		if document.Lossy || len(document.Redactions) > 0 {
			return account.Add(document)
		}
		return nil
	})
	return out.String(), err
}

// screen passes on each file that may be shown, and accounts for the rest.
func (p Patch) screen(account *source.Set, show func(File, source.Document) error) error {
	omitted := map[string][]string{}
	var addedSecrets []string
	for _, file := range p.Files {
		if p.Hides(file.Name()) || (file.renamed() && p.Hides(file.Old)) {
			if file.Old == "" {
				addedSecrets = append(addedSecrets, file.label())
			}
			file.Omitted, file.Hunks = Secret, nil
		}
		document, err := file.document()
		if errors.Is(err, files.ErrBinary) && file.Omitted == "" {
			file.Omitted = Binary
		}
		if document.Name = file.Name(); p.Folder.Path != "" {
			place := p.Folder.Child(file.Name())
			document.Name, document.Path = place.Name, place.Path
		}
		switch {
		case file.HiddenText():
			account.Miss(file.label() + ", which git takes for binary, as it does UTF-16. Name the file itself")
		case file.Omitted == inConflict:
			account.Miss(file.label() + ", which is in conflict. Resolve that first, or name the file itself")
		case file.Omitted != "":
			omitted[file.Omitted] = append(omitted[file.Omitted], file.label())
		case err != nil:
			account.Miss(fmt.Sprintf("%s: %v", file.label(), err))
		case len(document.Text) > files.MaxFileBytes:
			return files.TooLarge(document.Name)
		default:
			if err := show(file, document); err != nil {
				return err
			}
		}
	}
	for _, why := range slices.Sorted(maps.Keys(omitted)) {
		account.Note(fmt.Sprintf("left out of the diff (%s): %s", why, source.Some(omitted[why], ", ")))
	}
	if len(addedSecrets) > 0 {
		account.Note("this change adds what may hold credentials: " + source.Some(addedSecrets, ", ") + ". See that it is meant to be committed")
	}
	return nil
}

// HiddenText reports whether a file that is there after the change counts as binary, though its name is that of a text.
func (f File) HiddenText() bool { return f.Omitted == Binary && f.New != "" && files.IsTextName(f.New) }

func (f File) renamed() bool { return f.Old != "" && f.New != "" && f.Old != f.New }

func (f File) label() string {
	if f.renamed() {
		return source.Printable(f.Old) + " -> " + source.Printable(f.New)
	}
	return source.Printable(f.Name())
}

func (f File) writeHeader(out *strings.Builder) {
	before, after := source.Printable("a/"+f.Old), source.Printable("b/"+f.Name())
	if f.Old == "" {
		before = source.Printable("a/" + f.New)
	}
	out.WriteString(fileStart + before + " " + after + "\n")
	for _, line := range f.Modes {
		out.WriteString(source.Printable(line) + "\n")
	}
	switch {
	case f.renamed():
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", source.Printable(f.Old), source.Printable(f.New))
	case f.Old == "":
		before = noFile
	case f.New == "":
		after = noFile
	}
	if len(f.Hunks) > 0 || f.Old == "" || f.New == "" {
		out.WriteString("--- " + before + "\n+++ " + after + "\n")
	}
}
