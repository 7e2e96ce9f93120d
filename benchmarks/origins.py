"""Checks the origins of the lexicon's foods against FoodOn's taxa, and prints where the two differ.

python benchmarks/origins.py STORE/foodon.index
"""

import re
import sys
from collections import defaultdict

from kg.core.food import Food
from kg.core.walks import steps_from
from kg.diets import Diets
from kg.foods.contents import Origins
from kg.foods.foodon import FoodOn
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.vocabulary import CG

SPECIES = re.compile(r"[A-Z][a-z]+ (?!clade|group|incertae)[a-z]+")


def main() -> None:
    foodon, knowledge = FoodOn.load(sys.argv[1]), Knowledge(load_lexicon())
    diets, origins = Diets(knowledge), knowledge.lexicon.view(Origins)
    apart = diets.avoid("milk, egg")  # They are not counted with their animals.

    def is_clear(food: Food, name: str) -> bool:
        return diets.food_verdict(food, diets.avoid(name)).verdict == "clear"

    by_taxon: dict[str, list[Food]] = defaultdict(list)
    for food in knowledge.foods.all():
        if (
            (link := knowledge.link(food))
            and link.match == "close"
            and diets.food_verdict(food, apart)[0] != "conflict"
        ):
            for iri in steps_from(link.iri, lambda each: (*foodon.parents(each), *foodon.sources(each))):
                if "NCBITaxon" in iri:
                    by_taxon[foodon.label(iri) or iri].append(food)
    print(f"{len({food for foods in by_taxon.values() for food in foods}):,} foods have a taxon in FoodOn")

    names = [name for entry in origins.taxa.values() for name in entry.values(CG.scientificName) if name in by_taxon]
    pairs = [(name, food) for name in names for food in by_taxon[name]]
    cleared = [f"  {name}: {food.name}" for name, food in pairs if is_clear(food, name)]
    print(f"{len(cleared)} of {len(pairs):,} foods in {len(names)} taxa are clear of their taxon", *cleared, sep="\n")

    # Where the lexicon has no such taxon, the foods of one species must not be clear of the plainest of them.
    species = {name: foods for name, foods in by_taxon.items() if SPECIES.fullmatch(name) and name not in names}
    kin = [(min(foods, key=lambda food: len(food.name)), food) for foods in species.values() for food in foods]
    cleared = [f"  {first.name}: {food.name}" for first, food in kin if is_clear(food, first.name)]
    print(f"{len(cleared)} of {len(kin):,} foods in {len(species)} other species are clear of kin", *cleared, sep="\n")


if __name__ == "__main__":
    main()
