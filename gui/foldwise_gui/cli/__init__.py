"""The command line: arguments, then the API, then printing."""
