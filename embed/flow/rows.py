"""The names of the rankers and protocols of the missing-ingredient experiment, and the form of its results."""

from dataclasses import dataclass

from embed.common.arrays import Interval

HITS = (1, 3, 5, 10)
PROTOCOLS = {
    "paper": "70% of a test recipe's foods are in training, as membership triples",
    "inductive": "nothing about a test recipe is in training",
}
KEPT_PROTOCOLS = {"seen": "the model was trained on the test recipes, so its figures show memory"}
"""For a kept model that has seen all of a selection."""
STOCK_ROWS = ("distmult", "complex", "rotate", "transe")
_FLOW_ROWS = ("transe-path", "eatpim-path", "eatpim", "slot-no-flow", "slot")
ROWS = ("popularity", "cooccurrence", *STOCK_ROWS, "gat", *_FLOW_ROWS)
QUICK_ROWS = ("popularity", "cooccurrence", "eatpim", "slot")
CPU_SECONDS = 600.0
"""What each row may spend on training, unless told otherwise."""


@dataclass
class TrainingRecord:
    """How far a run has come."""

    epochs: int = 0
    best_epoch: int = 0
    """The epoch whose weights are kept. It is 0 while none has done better than the start."""
    best_score: float | None = None
    loss: float = 0.0
    seconds: float = 0.0
    """CPU time, summed over threads."""
    parameters: int = 0
    device: str = "cpu"


@dataclass(frozen=True, kw_only=True)
class RankMeasures:
    """How well some questions were answered."""

    questions: int
    estimates: dict[str, Interval]
    """`mrr`, `hits@1`, `hits@3`, `hits@5` and `hits@10`."""

    def to_json(self) -> dict[str, object]:
        """The number of questions, and for each measure its value and interval."""
        return {"questions": self.questions} | {name: vars(estimate) for name, estimate in self.estimates.items()}


@dataclass(frozen=True, kw_only=True)
class EvaluationResult:
    """One ranker's figures on the test split, in one protocol."""

    row: str
    protocol: str
    seed: int
    recipes: dict[str, int]
    """The sizes of the three splits."""
    candidates: int
    overall: RankMeasures
    seen: RankMeasures | None = None
    """In the paper's protocol, the questions whose answer was in a training triple."""
    unseen: RankMeasures | None = None
    parameters: int
    epochs: int
    cpu_seconds: float
    """Spent on training, with validation."""
    device: str
    name: str | None = None
    """What the user called the run."""

    def to_json(self) -> dict[str, object]:
        """Plain values, with the overall measures at the top level."""
        fields = {name: value for name, value in vars(self).items() if name != "overall"}
        parts = {name: value.to_json() for name, value in fields.items() if isinstance(value, RankMeasures)}
        return fields | self.overall.to_json() | parts
