"""The one place where Python relies on what Plotly does not promise."""

import re

from plotly.offline import get_plotlyjs

_WRAPPER = re.compile(r"\(\s+function\(root, factory\).*?=> \{\n(.*)return Plotly;\s+\}\)\);", re.S)


def plotly_script() -> str:
    """plotly.js without its UMD wrapper, for which a browser would parse all of it again."""
    return _WRAPPER.sub(r"\1", get_plotlyjs(), 1)
