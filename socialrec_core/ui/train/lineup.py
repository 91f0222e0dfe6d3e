"""Which runs the Train page shows: the main one, its rivals, earlier ones, responses and the ladder."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import row_sizes
from socialrec_core.data.spec import Spec
from socialrec_core.data.splits import split
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.protocols import PROTOCOLS, metric, metrics_of, possible_protocols
from socialrec_core.evaluation.runs import Recipe, Run
from socialrec_core.models.method import method
from socialrec_core.models.params import PRESETS, Params
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.train.recording import Order
from socialrec_core.ui.train.responses import Response, response, setting_text
from socialrec_core.ui.widgets.model_controls import main_sliders

KS = (1, 3, 5, 10, 15, 20)
"""The list lengths that the page scores."""

_EARLIER_RUNS = 3
# Users have few ratings if they are in this lowest share, so that the group is never empty on dense data.
_FEW_SHARE = 0.25
_DIFFERENCES_NAMED = 2


@dataclass(eq=False)
class Visit:
    """What one tab's Train page remembers besides its address."""

    shown: list[Order] = field(default_factory=list)
    """The last few runs that were on the sliders, the current one last."""
    stopped: str = ""
    """The key of the run at which Stop was pressed."""
    asked: set[str] = field(default_factory=set)
    """On large data: the keys of the background runs that the user has asked for."""
    in_history: set[str] = field(default_factory=set)
    to_test: list[Recipe] = field(default_factory=list)
    """The runs whose test scores have just been asked for."""
    tested: list[Run] = field(default_factory=list)
    confirmed: float = 0
    """The number of the browser's last change that has been applied."""
    problem: str = ""
    """Why that change was refused, if it was."""
    wants: dict | None = None
    """The browser's request that is still to be answered."""
    cast_sent: str = ""


def few_ratings_cutoff(tab: Tab) -> int:
    """The most training ratings that a user "with few ratings" has."""
    sizes = row_sizes(split(tab.data, tab.holdout).train.matrix)
    return max(COLD, int(np.quantile(sizes[sizes > 0], _FEW_SHARE)))


def what_differs(order: Order, other: Order) -> str:
    """What sets `order` apart from `other`, such as ``λ = 3``."""
    if order.base.model != other.base.model:
        return order.base.method.title
    params, specs = order.params, order.params.specs()
    names = [name for name in specs if getattr(params, name) != getattr(other.params, name)]
    flipped = [
        name
        for name in names
        if specs[name].is_repair and params.is_repaired(name) != other.params.is_repaired(name)
    ]
    carried = {spec.name for name in flipped for spec in params.carried_by(name)}
    texts = [setting_text(specs[name], getattr(params, name)) for name in names if name not in carried]
    if len(texts) <= _DIFFERENCES_NAMED:
        return ", ".join(texts)
    presets = [preset.title() for preset in PRESETS if params == params.of(preset)]
    return presets[0] if presets else f"{texts[0]} and {len(texts) - 1} more"


@dataclass(frozen=True, eq=False)
class Lineup:
    main: Order
    rivals: list[Order]
    earlier: list[Order]
    """The newest last."""

    @classmethod
    def of(cls, tab: Tab, protocols: Sequence[str], rivals: Sequence[str], cold: int | None) -> Lineup:
        """The runs for the tab as it is now. This also notes the main run among those that were shown."""
        data, visit = tab.data, tab.keep(Visit)
        possible = possible_protocols(tab.method, data)
        acted_on = [
            metric(spec.measure).protocol.name for spec in tab.params.specs().values() if spec.measure
        ]
        # Scoring friend suggestions hides links, which would change the run itself.
        extra = [name for name in acted_on if name in possible and name != "friends"]
        recipe = tab.recipe(protocols=dict.fromkeys([*protocols, *extra]), ks=KS, cold=cold)
        main = Order.of(data, recipe)
        visit.shown = [each for each in visit.shown if _comparable(each, main) and each.key != main.key]
        visit.shown = [*visit.shown[-_EARLIER_RUNS:], main]
        return cls(main, [_rival(data, recipe, name) for name in rivals], visit.shown[:-1])

    @property
    def real(self) -> list[Order]:
        """The runs that the user is waiting for."""
        return [self.main, *self.rivals]

    def for_group(self, name: str) -> str:
        """A metric's name for the scored group, if it has a value for a group."""
        return f"{name}:cold_users" if self.main.base.cold is not None and metric(name).by_user else name

    @cached_property
    def headline(self) -> str:
        return self.for_group(PROTOCOLS[self.main.base.protocols[0]].headline)

    @cached_property
    def responses(self) -> list[Response]:
        def measure(spec: Spec) -> str:
            scored = spec.measure and metric(spec.measure).protocol.name in self.main.base.protocols
            return self.for_group(spec.measure) if scored else self.headline

        specs = main_sliders(self.main.params, self.main.data)
        return [response(self.main, spec, measure(spec)) for spec in specs]

    @cached_property
    def measures(self) -> list[str]:
        """What the curve can show: two metrics of each protocol, and whatever a slider acts on."""
        protocols = [PROTOCOLS[name] for name in self.main.base.protocols]
        names = [
            name
            for each in protocols
            for name in (each.headline, *(one.name for one in metrics_of(each.name, each.ks[-1:])[:2]))
        ]
        return list(dict.fromkeys([*map(self.for_group, names), *(each.measure for each in self.responses)]))

    @cached_property
    def ladder(self) -> list[tuple[Spec | None, Order]]:
        """The paper's form, then each repair on top of those before it. Empty for a model with no repairs."""
        return [
            (spec, replace(self.main, values=vars(params))) for spec, params in _ladder(self.main.params.of())
        ]

    @cached_property
    def orders(self) -> dict[str, Order]:
        """Every run that this page may be sent, by key."""
        stops = [order for each in self.responses if not each.idle for order in each.orders]
        everything = [*stops, *(order for _, order in self.ladder), *self.earlier, *self.real]
        return {order.key: order for order in everything}


@cache
def _ladder(recommended: Params) -> list[tuple[Spec | None, Params]]:
    return recommended.ladder() if recommended.repairs() else []


def _comparable(first: Order, second: Order) -> bool:
    """Curves can share a chart only if they were scored on the same cells, in the same way."""
    footings = {
        (each.data.fingerprint, each.base.holdout, each.base.cold, each.base.protocols[0])
        for each in (first, second)
    }
    return len(footings) == 1


def _rival(data: Dataset, recipe: Recipe, name: str) -> Order:
    shared = [each for each in recipe.protocols if each in possible_protocols(method(name), data)]
    return Order.of(
        data, Recipe.of(data, name, recipe.preset, {}, recipe.seed, recipe.holdout, shared, KS, recipe.cold)
    )


def at_usual_lengths(run: Run) -> Run:
    """The run as it would have been without `KS`, so that it equals the same run from any other page."""
    protocols = [PROTOCOLS[name] for name in run.recipe.protocols]
    usual = {f"{base}@{k}" for protocol in protocols for base in protocol.labels for k in protocol.ks}

    def trimmed(scores: dict[str, float]) -> dict[str, float]:
        return {
            name: value for name, value in scores.items() if "@" not in name or name.split(":")[0] in usual
        }

    curve = tuple(
        replace(each, held=trimmed(each.held), training=trimmed(each.training)) for each in run.curve
    )
    return replace(run, recipe=replace(run.recipe, ks=None), curve=curve, scores=trimmed(run.scores))
