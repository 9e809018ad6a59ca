"""A table whose every piece of text would do harm if it were not kept as text."""

import csv
import io

import numpy as np

IMAGE = "![x](http://127.0.0.1:9/a.png)"
HTML = '<img src=x onerror="window.struck=1"><a href="/x">link</a>'
QUOTES = "it's \"\"\" %{x} {0} \\n'); raise SystemExit('"
FORMULA = '=HYPERLINK("#A1","go")'
NAMES = [IMAGE, HTML, QUOTES, FORMULA]


def hostile_csv(rows=60):
    """An ID, four measurements in two groups, and labels. The third row lacks a measurement."""
    rng = np.random.default_rng(0)
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(["id", *NAMES, "**bold** label"])
    for row in range(rows):
        values = [f"{value:.4f}" for value in rng.normal(20 + 8 * (row % 2), 1, 4)]
        values[0] = "n/a" if row == 2 else values[0]
        writer.writerow([f"{row + 7:03}", *values, NAMES[row % 4]])
    return output.getvalue().encode()
