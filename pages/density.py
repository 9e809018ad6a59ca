"""How likely is each place?"""

from mixviz.topics.density.ui import anomalies, estimators, gaussian, generator
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.controls import topic_switch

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
