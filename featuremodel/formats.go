package featuremodel

// read parses a model in the format that its file's extension names.
func read(path, text string, _ Options) (*spec, error) {
	return readYAML(path, text)
}
