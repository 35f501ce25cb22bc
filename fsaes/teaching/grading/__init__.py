"""The steps of `fsaes grade`: whose a file is, what to run, running it, and keeping the marks."""
