"""The families of `mixviz.Mixture` and `/families`, by name."""

from mixviz.engine.families.bernoulli import Bernoulli
from mixviz.engine.families.binomial import Binomial
from mixviz.engine.families.categorical import Categorical
from mixviz.engine.families.exponential import Exponential
from mixviz.engine.families.log_normal import LogNormal
from mixviz.engine.families.multinomial import Multinomial
from mixviz.engine.families.negative_binomial import NegativeBinomial
from mixviz.engine.families.poisson import Poisson
from mixviz.engine.families.student_t import StudentT
from mixviz.engine.family import NamedFamily

FAMILIES: dict[str, type[NamedFamily]] = {
    "student-t": StudentT,
    "bernoulli": Bernoulli,
    "categorical": Categorical,
    "multinomial": Multinomial,
    "binomial": Binomial,
    "poisson": Poisson,
    "negative-binomial": NegativeBinomial,
    "exponential": Exponential,
    "log-normal": LogNormal,
}
