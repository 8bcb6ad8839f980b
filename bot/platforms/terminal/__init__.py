"""The terminal: the operator's interface, which sees every channel."""
