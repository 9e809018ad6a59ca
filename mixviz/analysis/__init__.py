"""Questions answered from many runs, or from a finished one."""
