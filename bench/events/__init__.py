"""A log of events on a web site, made up to be as awkward as real ones."""
