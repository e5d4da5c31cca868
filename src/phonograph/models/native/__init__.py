"""The models that `phonograph train` makes, and the built-in ones."""
