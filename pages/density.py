"""How likely is each place?"""

from mixviz.ui import controls, shell, widgets
from mixviz.ui.density import anomalies, estimators, gaussian, generator

TOPICS = {
    "estimators": ("Estimators", estimators.show),
    "generator": ("Generator", generator.show),
    "anomalies": ("Anomalies", anomalies.show),
    "gaussian": ("Gaussian", gaussian.show),
}

titles = {topic: title for topic, (title, _) in TOPICS.items()}
with shell.tools():
    topic = widgets.segments(
        "Topic", "options.topic", titles, label_visibility="collapsed", width="content"
    )
if topic != "gaussian":
    controls.data_controls()

TOPICS[topic][1]()
