"""One module a tier. Any module added to this folder is picked up."""
