"""The figures of `/density`, one module a topic."""
