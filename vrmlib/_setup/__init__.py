"""The arguments of `compare` and `guarantees`, checked and resolved once."""
