"""How good the first three substitutes are, and what the model's vectors are worth.

    python benchmarks/substitution_quality.py CASES.jsonl.gz

A case is `{"recipe": {...}, "replace": line, "good": [pattern], "bad": [pattern]}`. The starter model answers. With
its vectors shuffled among the terms, only the counts of names and swaps, the lexicon and the rules are left.
"""

import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from statistics import mean

import numpy as np

from kg.diets import Avoid
from kg.readers import read_json_lines
from kg.substitute.model import starter
from kg.substitute.questions import read_questions
from kg.substitute.ranking import Ranker, SubstitutionSession
from kg.workspace.workspace import Workspace


def label(case: dict, name: str) -> str:
    forms = [name.lower() + plural for plural in ("", "s", "es")]
    matching = (kind for kind in ("good", "bad") if any(re.search(p, form) for p in case[kind] for form in forms))
    return next(matching, "other")


def report(title: str, session: SubstitutionSession, cases: list) -> None:
    lists, levels = [], Counter()
    for case in cases:
        top = session.answer(case.flow, case.ingredient).suggestions
        lists.append([label(case.record, each.name) for each in top])
        levels.update(zip((each.confidence for each in top), lists[-1], strict=True))
    first, three = mean(each[:1] == ["good"] for each in lists), mean(each.count("good") / 3 for each in lists)
    print(f"{title}: first {first:.3f}, three {three:.3f}, no spoiler {mean('bad' not in each for each in lists):.3f}")
    print("  ", dict(sorted(levels.items())))


def main(path: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace, model = Workspace(folder), starter()
        cases = list(read_questions((record for _, record in read_json_lines(path)), workspace))
        order = np.random.default_rng(0).permutation(len(model.flow.terms))
        shuffled = replace(model.flow, arrays={name: rows[order] for name, rows in model.flow.arrays.items()})
        for title, each in (("starter", model), ("shuffled", replace(model, flow=shuffled, id=""))):
            ranker = Ranker(each, workspace.knowledge, Avoid())
            for method in ("flow", "blend"):
                report(f"{title}, {method}", SubstitutionSession(ranker, lambda food: (), 3, method), cases)


if __name__ == "__main__":
    main(sys.argv[1])
