"""The formula of each half step, as HTML that the player's style sheet typesets."""


def fraction(above: str, below: str) -> str:
    return f'<span class="mv-fraction"><span>{above}</span><span>{below}</span></span>'


def total(index: str) -> str:
    return f'<span class="mv-sum">∑</span><sub>{index}</sub> '


def upright(text: str) -> str:
    return f'<span class="mv-upright">{text}</span>'


def equations(*lines: str) -> str:
    return "".join(f"<span>{line}</span>" for line in lines)


X = "x<sub>i</sub>"
MEAN = "μ<sub>j</sub>"
WEIGHT = "π<sub>j</sub>"
SHARE = "r<sub>ij</sub>"
SIZE = "n<sub>j</sub>"
COVARIANCE = upright("Σ") + "<sub>j</sub>"
_SQUARED = f"{upright('‖')}{X} − {MEAN}{upright('‖')}<sup>{upright('2')}</sup>"
_OUTER = f"({X} − {MEAN})({X} − {MEAN})<sup>{upright('T')}</sup>"
_NORMAL = f"N({X} | {MEAN}, {COVARIANCE})"

INERTIA = equations(f"J = {total('i')}{upright('min')}<sub>j</sub> {_SQUARED}")
ASSIGN = equations(f"c<sub>i</sub> = {upright('argmin')}<sub>j</sub> {_SQUARED}")
AVERAGE = equations(f"{MEAN} = {fraction(upright('1'), SIZE)}{total('i : c<sub>i</sub> = j')}{X}")


def likelihood(density: str) -> str:
    return equations(f"ℓ = {total('i')}{upright('log')} {total('j')}{WEIGHT} {density}")


def responsibility(density: str) -> str:
    term = f"{WEIGHT} {density}"
    return equations(f"{SHARE} = {fraction(term, total('l') + term.replace('>j<', '>l<'))}")


ANY_DENSITY = f"p({X} | θ<sub>j</sub>)"
NEW_WEIGHT = f"{WEIGHT} = {fraction(SIZE, 'n')} = {fraction(total('i') + SHARE, 'n')}"
ANY_UPDATE = equations(
    NEW_WEIGHT,
    f"θ<sub>j</sub> = {upright('argmax')} {total('i')}{SHARE} {upright('log')} {ANY_DENSITY}",
)

GAUSSIAN_LIKELIHOOD = likelihood(_NORMAL)
GAUSSIAN_RESPONSIBILITY = responsibility(_NORMAL)


def gaussian_update(covariance: str, prior: bool) -> str:
    """The M step for one covariance type, with or without the inverse-Wishart prior."""
    tied = covariance == "tied"
    scatter = f"{total('ij' if tied else 'i')}{SHARE} {_OUTER}"
    count = "n" if tied else SIZE
    if prior:
        copies = "K" if tied else ""
        scatter += f" + {copies}{upright('Ψ')}"
        count += f" + {copies}(ν + d + {upright('1')})"
    value = fraction(scatter, count)
    spread = {
        "full": f"{COVARIANCE} = {value}",
        "tied": f"{upright('Σ')} = {value}",
        "diag": f"{COVARIANCE} = {upright('diag')} {value}",
        "spherical": f"{COVARIANCE} = {fraction('I', 'd')} {upright('tr')} {value}",
    }[covariance]
    mean = f"{MEAN} = " + fraction(f"{total('i')}{SHARE} {X}", SIZE)
    return equations(NEW_WEIGHT, mean, spread)
