"""Public data sets. A new one is a CSV file in `files/` and one entry here."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mixviz.data.source import Source, digest_of


@dataclass(frozen=True)
class Sample:
    """A shipped table. `standardise` is set where its columns are in different units."""

    title: str
    blurb: str
    credit: str
    file: str
    k: int
    columns: tuple[str, ...]
    label: str = ""
    standardise: bool = True

    def load(self) -> Source:
        path = Path(__file__).parent / "files" / self.file
        return Source(
            self.title,
            pd.read_csv(path),
            digest_of(path.read_bytes()),
            self.columns,
            self.label,
            self.standardise,
            self.k,
            self.credit,
        )


SAMPLES = {
    "faithful": Sample(
        "Old Faithful",
        "272 eruptions of a geyser: how long each lasted and the wait for the next, in minutes.",
        "Azzalini and Bowman 1990; Härdle 1991. As in R's datasets package.",
        "faithful.csv",
        k=2,
        columns=("eruptions", "waiting"),
    ),
    "penguins": Sample(
        "Penguins",
        "Bills, flippers and mass of 344 penguins of three species.",
        "Gorman, Williams and Fraser 2014, Palmer Station LTER; "
        "packaged by Horst, Hill and Gorman. CC0.",
        "penguins.csv",
        k=3,
        columns=("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        label="species",
    ),
    "iris": Sample(
        "Iris",
        "Sepals and petals of 150 flowers of three species.",
        "Anderson 1935; Fisher 1936. As in R's datasets package.",
        "iris.csv",
        k=3,
        columns=("sepal_length_cm", "sepal_width_cm", "petal_length_cm", "petal_width_cm"),
        label="species",
        standardise=False,
    ),
    "wine": Sample(
        "Wine",
        "13 chemical measurements of 178 Italian wines from three cultivars.",
        "Forina and others, PARVUS; UCI Machine Learning Repository, as in scikit-learn.",
        "wine.csv",
        k=3,
        columns=(
            "alcohol",
            "malic_acid",
            "ash",
            "alkalinity_of_ash",
            "magnesium",
            "total_phenols",
            "flavanoids",
            "nonflavanoid_phenols",
            "proanthocyanins",
            "colour_intensity",
            "hue",
            "od280_od315",
            "proline",
        ),
        label="cultivar",
    ),
}
