"""What if clusters are not Gaussian?"""

from mixviz.topics.families.ui import colours, counts, digits, student_t, topic_model
from mixviz.topics.families.ui.memory import entering
from mixviz.ui.widgets.controls import topic_switch

TOPICS = {
    "tails": ("Heavy tails", student_t.show),
    "counts": ("Counts", counts.show),
    "digits": ("Digits", digits.show),
    "words": ("Topic model", topic_model.show),
    "colours": ("Images", colours.show),
}

TOPICS[topic_switch(TOPICS, entering)][1]()
