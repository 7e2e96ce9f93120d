"""Fits the weights of the flow resolver, and writes them to kg/data/parser/weights.json.

    python benchmarks/fit_parser.py CORPUS/train-*.jsonl.gz [--folds 5] [--output FILE]

1. For each recipe of `flow_labels.jsonl`, a guided search finds the reading that agrees best with the labels. Where
   they leave a choice open, the starting weights of `parser_start.json` decide.
2. A softmax regression is fitted to the choices of those readings. It is pulled towards the starting weights.
   Both steps are then repeated, with weights fitted on the other folds deciding in place of the starting ones.
3. Each fold is parsed with weights fitted on the others. The places for leftovers are fitted on what those readings
   leave over, which is mostly the parser's own mistakes.
4. The same readings give the accuracy that is printed, and the joins on which confidence is calibrated.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from flow_labels import LabelledRecipe, accuracy, with_bundled_labels
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from kg.core.flow import Flow
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.choices import OpenChoice, ResolverWeights
from kg.parse.resolve.kitchen import Kitchen, bit_set, members
from kg.parse.resolve.leftovers import Leftovers
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.search import BeamSearch, Hypothesis
from kg.resources import bundled

START = json.loads(Path(__file__).with_name("parser_start.json").read_bytes())
PULL_ALONE, PULL_PAIRED = 2.0, 12.0
"""The L2 penalty on a trait's own weight, and on its weight with a cue."""
RAREST = 4
SMALLEST = 0.05
"""Cues that occur less often, and weights that are nearer to zero, are left out."""
BOUNDS = ((2, 1.0), (6, 6.0))
"""The width and margin of the guided search, at first and if that is not enough."""
SEARCHED, LEFTOVERS = ("reference", "object", "receiver"), ("place", "branch")
ROUNDS = 2
WRONG = 8.0
TINY = 1e-30
BANDS = (0.0, 0.5, 0.7, 0.9, 0.97, 1.0)

Answered = tuple[OpenChoice, list[int]]
"""A choice, and those of its candidates that are right."""


class GuidedSearch(BeamSearch):
    """Searches one recipe for the reading that agrees best with its labels."""

    def __init__(
        self, labelled: LabelledRecipe, outline: Outline, weights: ResolverWeights, width: int, margin: float
    ) -> None:
        super().__init__(weights, width, margin)
        self._outline = outline
        self.sentences = [labelled.sentence_at(clause.step, clause.span[0]) for clause in outline.clauses]

        def ingredients(lines: Iterable[int]) -> int:
            return bit_set(index for line in lines for index in outline.listing.on_line.get(line, ()))

        self._wanted = [None if lines is None else ingredients(lines) for lines in labelled.acts_on]
        self._added = [ingredients(lines) for lines in labelled.adds]

    def candidate_scores(self, choice: OpenChoice) -> list[float]:
        """Return the scores, less a cost for bringing in what the labels do not have."""
        scores, sentence = super().candidate_scores(choice), self.sentences[choice.clause]
        if (wanted := self._wanted[sentence]) is not None:
            for number, candidate in enumerate(choice.candidates):
                raw = [mixture for mixture in candidate.mixtures if mixture.raw]
                scores[number] -= 2 * WRONG * any(mixture.sources & ~wanted for mixture in candidate.mixtures)
                if raw:
                    scores[number] += 2 if all(mixture.foods & self._added[sentence] for mixture in raw) else -3
        return [score - max(scores) for score in scores]

    def clause_score(self, hypothesis: Hypothesis) -> float:
        """Return the consequences, less a cost for each line that is wrong when a sentence ends."""
        number = hypothesis.reading.number
        score = super().clause_score(hypothesis)
        if self.sentences[number + 1 : number + 2] != [self.sentences[number]] and (wrong := self.errors(hypothesis)):
            score -= WRONG + min(wrong, 6)
        return score

    def errors(self, hypothesis: Hypothesis) -> int:
        """Count the wrong lines of the sentence that ends with this clause. Lines that no step names are excused."""
        sentence = self.sentences[hypothesis.reading.number]
        if (wanted := self._wanted[sentence]) is None:
            return 0
        found, step = 0, hypothesis
        while step and self.sentences[step.reading.number] == sentence:
            found |= step.reading.result.sources if step.reading.result else 0
            step = step.earlier
        return ((found ^ wanted) & (self._outline.named | hypothesis.reading.after.used)).bit_count()

    def merge_key(self, kitchen: Kitchen) -> object:
        """Keep readings apart whose mixtures have different lines, since later labels tell them apart."""
        return super().merge_key(kitchen), *(mixture.sources for mixture in kitchen.mixtures)

    def trusted(self, history: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
        """Yield the steps of a reading whose sentences have labels, and agree with them."""
        last = dict(zip(self.sentences, history, strict=True))
        right = {sentence for sentence, step in last.items() if not self.errors(step)}
        for sentence, step in zip(self.sentences, history, strict=True):
            if sentence in right and self._wanted[sentence] is not None:
                yield step


@dataclass
class TrainingRecipe:
    """A labelled recipe, its outline, the reading that agrees best with the labels, and that reading's choices."""

    labelled: LabelledRecipe
    outline: Outline
    best: list[Hypothesis]
    choices: list[Answered]
    held_out: Sequence[Hypothesis] = ()
    """Its reading by weights that were fitted on other recipes."""

    def draft(self, parser: FlowParser, history: list[Hypothesis]) -> FlowBuilder:
        """Return the draft of one of its readings."""
        return parser.build(self.outline, history)

    def flow(self, parser: FlowParser, history: list[Hypothesis]) -> Flow:
        """Return the flow of one of its readings."""
        return self.draft(parser, history).finish()


def guided(labelled: LabelledRecipe, outline: Outline, weights: ResolverWeights) -> TrainingRecipe:
    """Find the reading to learn from. A narrow search is enough for most recipes."""
    for bounds in BOUNDS:
        search = GuidedSearch(labelled, outline, weights, *bounds)
        best = search.best(outline)
        if not any(map(search.errors, dict(zip(search.sentences, best, strict=True)).values())):
            break
    choices = [(choice, [answer]) for step in search.trusted(best) for choice, answer in step.choices]
    return TrainingRecipe(labelled, outline, best, choices)


def right_places(
    recipe: TrainingRecipe, history: list[Hypothesis], knowledge: Knowledge, weights: ResolverWeights
) -> Iterator[Answered]:
    """Yield the choice of a place for each leftover of a reading. Those are right that leave the fewest wrong lines."""
    labelled, outline = recipe.labelled, recipe.outline
    bare = FlowBuilder(outline, history)
    places, used = Leftovers(bare, knowledge, weights, -1), history[-1].reading.after.used
    reached, found = defaultdict(set), defaultdict(int)
    for action in reversed(recipe.draft(FlowParser(knowledge, BeamSearch(weights)), history).actions):
        if action.clause and labelled.acts_on[number := labelled.sentence_at(action.step, action.clause.span[0])]:
            reached[action.id].add(number)
            found[number] |= action.result.sources if action.result else 0
        for node in action.inputs:
            reached[node] |= reached[action.id]
    wanted = [
        bit_set(index for line in lines or () for index in outline.listing.on_line.get(line, ()))
        for lines in labelled.acts_on
    ]
    leftovers = [
        (1 << index, places.of_line(index))
        for index in members(outline.everything & ~used)
        if not used & bit_set(outline.listing.on_line[outline.listing.ingredients[index].line])
    ]
    leftovers += [
        (loose.result.sources, places.of_branch(loose, loose.result))
        for loose in bare.dangling()
        if loose.result and loose.result.sources and not loose.result.lining
    ]
    for lines, (choice, actions) in leftovers:
        new = [
            [(lines & ~found[number], wanted[number]) for number in reached[action and action.id]] for action in actions
        ]
        errors = [sum((got & ~right).bit_count() - (got & right).bit_count() for got, right in each) for each in new]
        # A food that the labels leave out altogether is still in the dish, and they do not say where.
        if len(set(errors)) > 1 and (None in actions or any(lines & right for right in wanted)):
            yield choice, [number for number, count in enumerate(errors) if count == min(errors)]


def indicators(rows: Sequence[Sequence[str]], names: Sequence[str]) -> sparse.csr_array:
    """Return a matrix that counts each of the names in each row."""
    column = {name: number for number, name in enumerate(names)}
    found = [[column[name] for name in row if name in column] for row in rows]
    columns = [number for row in found for number in row]
    return sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, found)])), (len(rows), len(names)))


def fit_question(answered: Sequence[Answered], start: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """Return the weights, by trait and cue, that make the answers to one question likeliest."""
    candidates = [candidate.traits for choice, _ in answered for candidate in choice.candidates]
    seen = Counter(cue for choice, _ in answered for cue in choice.cues)
    cues = sorted({cue for cue, count in seen.items() if count >= RAREST}.union(*start.values()))
    traits = sorted({trait for row in candidates for trait in row} | start.keys())
    has_cue, has_trait = indicators([choice.cues for choice, _ in answered], cues), indicators(candidates, traits)
    sizes = [len(choice.candidates) for choice, _ in answered]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    is_right = np.zeros(len(candidates))
    is_right[[first + answer for first, (_, answers) in zip(firsts, answered, strict=True) for answer in answers]] = 1
    # Each trait of each candidate is one cell of a matrix of choices by traits.
    rows = np.repeat(np.arange(len(candidates)), np.diff(has_trait.indptr))
    cells = owner[rows] * len(traits) + has_trait.indices
    origin = np.array([[start.get(trait, {}).get(cue, 0.0) for trait in traits] for cue in cues])
    scale = np.array([[PULL_ALONE if cue == "always" else PULL_PAIRED] for cue in cues]) ** -0.5

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = origin + scale * flat.reshape(origin.shape)
        scores = np.bincount(rows, (has_cue @ weights).ravel()[cells], len(candidates))
        scores -= np.maximum.reduceat(scores, firsts)[owner]
        odds = np.exp(scores) + TINY
        totals, right = np.add.reduceat(odds, firsts), np.add.reduceat(odds * is_right, firsts)
        error = odds * (1 / totals[owner] - is_right / right[owner])
        by_choice = np.bincount(cells, error[rows], len(sizes) * len(traits)).reshape(len(sizes), -1)
        gradient = (scale * (has_cue.T @ by_choice)).ravel() + flat
        return np.log(totals / right).sum() + flat @ flat / 2, gradient

    found = minimize(loss, np.zeros(origin.size), jac=True, method="L-BFGS-B", options={"ftol": 1e-4, "maxcor": 4})
    weights = (origin + scale * found.x.reshape(origin.shape)).round(2)
    return {
        trait: {cue: float(weight) for cue, weight in zip(cues, column, strict=True) if abs(weight) >= SMALLEST}
        for trait, column in zip(traits, weights.T, strict=True)
    }


def fit_choices(recipes: Sequence[TrainingRecipe], questions: Iterable[str], weights: dict) -> dict:
    """Return the weights, with those of some questions fitted."""
    answered = [pair for recipe in recipes for pair in recipe.choices]
    fitted = {
        question: fit_question([pair for pair in answered if pair[0].question == question], START["choices"][question])
        for question in questions
    }
    return weights | {"choices": weights["choices"] | fitted}


def judged_joins(parser: FlowParser, recipe: TrainingRecipe, draft: FlowBuilder, found: list[set[int]]) -> Iterator:
    """Yield the evidence for each action of a labelled sentence, and whether it joins the right inputs.

    It does if it has the inputs of the guided reading, and its sentence brings no new wrong line.
    """
    labelled, wanted = recipe.labelled, [set(step.reading.inputs) for step in recipe.best]
    flow = recipe.flow(parser, recipe.best)
    lines = {ingredient.line for ingredient in flow.ingredients}
    wrong_so_far: set[int] = set()
    newly_wrong = []
    for got, best, label in zip(found, labelled.found(flow), labelled.acts_on, strict=True):
        wrong = (got ^ lines.intersection(label)) if label else set()
        newly_wrong.append((bool(wrong - wrong_so_far), got == best))
        wrong_so_far |= wrong
    for action in draft.actions:
        if (facts := action.evidence()) is None:
            continue
        reading = action.hypothesis.reading
        sentence = labelled.sentence_at(action.step, action.clause.span[0])
        if labelled.acts_on[sentence]:
            is_wrong, is_best = newly_wrong[sentence]
            is_guess = action.guessed_branch or action.guessed_ingredient
            agrees = _foods(reading.inputs) == _foods(wanted[reading.number])
            yield facts, agrees and not (is_wrong and (is_best or is_guess))


def _foods(inputs: Iterable[str]) -> set[str]:
    return {node for node in inputs if not node.startswith("e")}


def fit_confidence(joins: Sequence[tuple[dict[str, float], bool]]) -> dict[str, float]:
    """Return the weights of a logistic regression from the evidence to whether the join is right."""
    facts, right = np.array([list(f.values()) for f, _ in joins], float), np.array([r for _, r in joins], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = facts @ weights
        value = np.logaddexp(0, odds).sum() - right @ odds + weights @ weights / 2
        return value, facts.T @ (expit(odds) - right) + weights

    found = minimize(loss, np.zeros(facts.shape[1]), jac=True, method="L-BFGS-B")
    return dict(zip(joins[0][0], found.x.round(3).tolist(), strict=True))


def print_calibration(folds: Sequence[Sequence[tuple[dict[str, float], bool]]]) -> None:
    """Print how often joins of each confidence are right, each fold with a model of the other folds."""
    stated, right = [], []
    for fold in folds:
        weights = fit_confidence([join for other in folds if other is not fold for join in other])
        stated += [expit(sum(weights[name] * value for name, value in facts.items())) for facts, _ in fold]
        right += [is_right for _, is_right in fold]
    bands = np.digitize(stated, BANDS[1:-1])
    for band in np.unique(bands):
        said, was = np.array(stated)[bands == band], np.array(right)[bands == band]
        print(f"confidence {BANDS[band]} to {BANDS[band + 1]}: {len(said)} joins, {said.mean():.2f} stated, ", end="")
        print(f"{was.mean():.2f} right")


def main() -> None:
    """Fit, report and write."""
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("corpus", nargs="+", type=Path)
    options.add_argument("--folds", type=int, default=5)
    options.add_argument("--output", type=Path, default=bundled("parser") / "weights.json")
    arguments = options.parse_args()
    knowledge, labelled = Knowledge(load_lexicon()), with_bundled_labels(arguments.corpus)
    read = map(FlowParser(knowledge).read, (item.recipe for item in labelled))
    pairs = [pair for pair in zip(labelled, read, strict=True) if pair[1].clauses]

    searched = [START] * arguments.folds
    for _ in range(ROUNDS):
        guides = enumerate(map(ResolverWeights, searched))
        folds = [[guided(*pair, guide) for pair in pairs[start :: arguments.folds]] for start, guide in guides]
        others = [[recipe for other in folds if other is not fold for recipe in other] for fold in folds]
        searched = [fit_choices(each, SEARCHED, START) for each in others]
    for fold, weights in zip(folds, map(ResolverWeights, searched), strict=True):
        for recipe in fold:
            recipe.held_out = BeamSearch(weights).best(recipe.outline)
            recipe.choices += right_places(recipe, recipe.held_out, knowledge, weights)

    verdicts, joins = defaultdict(list), []
    for fold, rest, fitted in zip(folds, others, searched, strict=True):
        parser = FlowParser(knowledge, BeamSearch(ResolverWeights(fit_choices(rest, LEFTOVERS, fitted))))
        joins.append([])
        for recipe in fold:
            flows = {"guided": recipe.flow(parser, recipe.best), "search": recipe.flow(parser, recipe.held_out)}
            for name, flow in flows.items():
                verdicts[name].append(recipe.labelled.verdicts(flow))
            draft = recipe.draft(parser, recipe.held_out)
            joins[-1] += judged_joins(parser, recipe, draft, recipe.labelled.found(flows["search"]))
    for name, found in verdicts.items():
        print(f"held out, {name}: {accuracy(found)}")
    print_calibration(joins)

    weights = fit_choices([recipe for fold in folds for recipe in fold], SEARCHED + LEFTOVERS, START)
    weights["confidence"] = fit_confidence([join for fold in joins for join in fold])
    arguments.output.write_text(json.dumps(weights, indent=0, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
