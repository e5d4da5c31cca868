"""The built-in pronunciations of languages other than English, in IPA."""
