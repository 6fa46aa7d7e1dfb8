"""The stages of the graph. A stage imports only `domain`."""
