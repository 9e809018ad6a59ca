"""What if clusters are not Gaussian?"""

from mixviz.ui.families import colours, counts, digits, tails, words
from mixviz.ui.families.memory import entering
from mixviz.ui.topics import topic_switch

TOPICS = {
    "tails": ("Heavy tails", tails.show),
    "counts": ("Counts", counts.show),
    "digits": ("Digits", digits.show),
    "words": ("Words", words.show),
    "colours": ("Images", colours.show),
}

TOPICS[topic_switch(TOPICS, entering)][1]()
