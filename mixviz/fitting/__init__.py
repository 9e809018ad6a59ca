"""From a specification to a trace."""
