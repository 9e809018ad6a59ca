"""What if clusters are not Gaussian?"""

from mixviz.topics.families.ui import images, sections
from mixviz.topics.families.ui.sidebar import topic_changes
from mixviz.ui.widgets.controls import topic_switch

TOPICS = {
    "tails": ("Heavy tails", sections.heavy_tails),
    "counts": ("Counts", sections.counts),
    "digits": ("Digits", sections.digits),
    "words": ("Topic model", sections.topic_model),
    "colours": ("Images", images.show),
}

TOPICS[topic_switch(TOPICS, topic_changes)][1]()
