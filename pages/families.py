"""What if clusters are not Gaussian?"""

from mixviz.ui import shell, widgets
from mixviz.ui.families import colours, counts, digits, tails, words
from mixviz.ui.families.sources import entering

TOPICS = {
    "tails": ("Heavy tails", tails.show),
    "counts": ("Counts", counts.show),
    "digits": ("Digits", digits.show),
    "words": ("Words", words.show),
    "colours": ("Images", colours.show),
}

with shell.tools():
    topic = widgets.segments(
        "Topic",
        "options.topic",
        {name: title for name, (title, _) in TOPICS.items()},
        changes=entering,
        label_visibility="collapsed",
        width="content",
    )
TOPICS[topic][1]()
