"""Reading a seed into an act, offline: a lexicon, a small grammar, and what goes without saying."""
