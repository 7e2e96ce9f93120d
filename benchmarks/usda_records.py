"""Write ontology/nutrition/usda.ttl: the USDA records that ontology/nutrition/foods.ttl links to.

    python benchmarks/usda_records.py ABBREV.txt.gz FOOD_DES.txt.gz

The two files are those of USDA Standard Reference 28, compressed with gzip.
"""

import csv
import gzip
import re
import sys
from pathlib import Path

from pyoxigraph import Literal

FOLDER = Path(__file__).parent.parent / "ontology" / "nutrition"
COLUMNS = {
    "kcal": 3, "proteinGrams": 4, "fatGrams": 5, "carbohydrateGrams": 7, "sodiumMilligrams": 15,
    "saturatedFatGrams": 44, "sugarGrams": 9, "fiberGrams": 8,
}  # fmt: skip
HEAD = """\
# Nutrients in 100 g of the edible part, by NDB number. A figure that USDA does not give is left out.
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


def main(nutrients_path: str, names_path: str) -> None:
    """Write one statement for each linked record."""
    nutrients, names = records(nutrients_path), records(names_path)
    text = HEAD
    for number in sorted(set(re.findall(r"usda:(\d{5})", (FOLDER / "foods.ttl").read_text(encoding="utf-8")))):
        row = nutrients[number]
        figures = "; ".join(f":{name} {float(row[at]):g}" for name, at in COLUMNS.items() if row[at])
        text += f"usda:{number} a :UsdaFood; rdfs:label {Literal(names[number][2])};\n  {figures} .\n"
    (FOLDER / "usda.ttl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
