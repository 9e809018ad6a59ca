"""How likely is each place?"""

from mixviz.ui import controls
from mixviz.ui.density import anomalies, estimators, gaussian, generator
from mixviz.ui.topics import topic_switch

TOPICS = {
    "estimators": ("Estimators", estimators.show),
    "generator": ("Generator", generator.show),
    "anomalies": ("Anomalies", anomalies.show),
    "gaussian": ("Gaussian", gaussian.show),
}

topic = topic_switch(TOPICS)
if topic != "gaussian":
    controls.data_controls()

TOPICS[topic][1]()
