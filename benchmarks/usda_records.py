"""Write ontology/nutrition/usda.ttl: the USDA records that ontology/nutrition/foods.ttl links to.

    python benchmarks/usda_records.py ABBREV.txt.gz FOOD_DES.txt.gz

The two files are those of USDA Standard Reference 28, compressed with gzip.
"""

import csv
import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal

FOLDER = Path(__file__).parent.parent / "ontology" / "nutrition"
COLUMNS = {
    "kcal": 3, "proteinGrams": 4, "fatGrams": 5, "carbohydrateGrams": 7, "sodiumMilligrams": 15,
    "saturatedFatGrams": 44, "sugarGrams": 9, "fiberGrams": 8,
}  # fmt: skip
PART_OF = {"saturatedFatGrams": ("saturated fat", 5), "sugarGrams": ("sugar", 7), "fiberGrams": ("fiber", 7)}
"""The name of a nutrient that is part of another, and the column of that other."""
HEAD = """\
# Nutrients in 100 g of the edible part, by NDB number. A figure that USDA leaves blank is taken from a near record.
# Source: US Department of Agriculture, Agricultural Research Service, Nutrient Data Laboratory. USDA National Nutrient
# Database for Standard Reference, Release 28 (2015). Public domain. Written by benchmarks/usda_records.py.
@prefix : <https://w3id.org/cookgraph/ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix usda: <https://w3id.org/cookgraph/usda/> .

"""


def records(path: str) -> dict[str, list[str]]:
    """The rows of one of USDA's files, by NDB number."""
    with gzip.open(path, "rt", encoding="cp1252", newline="") as lines:
        return {row[0]: row for row in csv.reader(lines, delimiter="^", quotechar="~")}


def nearest(number: str, column: int, nutrients: dict[str, list[str]], names: dict[str, list[str]]) -> str:
    """The record of the same food group that has a figure in `column`, and is most alike in name and make-up."""

    def words(key: str) -> dict[str, float]:
        return {
            word.rstrip("s"): 1 / (1 + n / 3) for n, word in enumerate(re.findall(r"[a-z]+", names[key][2].lower()))
        }

    def unlikeness(other: str) -> float:
        theirs = words(other)
        shared = sum(weight + theirs[word] for word, weight in own.items() if word in theirs)
        apart = sum(abs(float(nutrients[number][at]) - float(nutrients[other][at])) for at in (4, 5, 7))
        is_other_food = next(iter(theirs)) != next(iter(own))
        return 0.3 * is_other_food + apart / 60 - shared / (sum(own.values()) + sum(theirs.values()))

    own = words(number)
    return min((key for key in names if names[key][1] == names[number][1] and nutrients[key][column]), key=unlikeness)


def figures(number: str, nutrients: dict[str, list[str]], names: dict[str, list[str]]) -> Iterator[str]:
    """A record's statements. A blank part, such as sugar, has the share of its whole that it has in the near record."""
    row, borrowed = nutrients[number], defaultdict(list)
    for name, at in COLUMNS.items():
        label, whole = PART_OF.get(name, ("sodium", None))
        amount = float(row[at] or 0)
        if not row[at] and (whole is None or float(row[whole])):
            other = nutrients[near := nearest(number, at, nutrients, names)]
            amount = float(other[at])
            if whole:
                amount = round(float(row[whole]) * min(amount / (float(other[whole]) or 1), 1), 2)
            borrowed[names[near][2]].append(label)
        yield f":{name} {amount:g}"
    if borrowed:
        said = "; ".join(f"{' and '.join(labels)} as in {name}" for name, labels in borrowed.items())
        yield f":borrowedFigures {Literal(said)}"


def main(nutrients_path: str, names_path: str) -> None:
    """Write one statement for each linked record."""
    nutrients, names = records(nutrients_path), records(names_path)
    text = HEAD
    for number in sorted(set(re.findall(r"usda:(\d{5})", (FOLDER / "foods.ttl").read_text(encoding="utf-8")))):
        stated = "; ".join(figures(number, nutrients, names))
        text += f"usda:{number} a :UsdaFood; rdfs:label {Literal(names[number][2])};\n  {stated} .\n"
    (FOLDER / "usda.ttl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
