"""The use cases, each written once: the only way in for the window, the command line and Python.

Importing this package loads nothing heavy, so each use case is imported from its own module.
"""
