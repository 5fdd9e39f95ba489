"""Tables to try Foldwise on."""
