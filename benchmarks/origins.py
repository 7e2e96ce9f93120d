"""Checks the origins of the lexicon's foods against FoodOn's taxa, and prints where the two differ.

python benchmarks/origins.py STORE/foodon.index
"""

import sys
from collections import defaultdict

from kg.core.food import Food
from kg.core.walks import steps_from
from kg.diets import Diets
from kg.foods.foodon import FoodOn
from kg.foods.knowledge import Knowledge
from kg.foods.origins import Origins
from kg.lexicon.loading import load_lexicon
from kg.vocabulary import CG


def main() -> None:
    foodon, knowledge = FoodOn.load(sys.argv[1]), Knowledge(load_lexicon())
    diets, origins = Diets(knowledge), knowledge.lexicon.view(Origins)
    by_taxon: dict[str, list[Food]] = defaultdict(list)
    for food in knowledge.foods.all():
        if (link := knowledge.link(food)) and link.match == "close":
            for iri in steps_from(link.iri, lambda each: (*foodon.parents(each), *foodon.sources(each))):
                if "NCBITaxon" in iri:
                    by_taxon[foodon.label(iri) or iri].append(food)
    print(f"{len({food for foods in by_taxon.values() for food in foods}):,} foods have a taxon in FoodOn")

    names = [name for entry in origins.taxa.values() for name in entry.values(CG.scientificName) if name in by_taxon]
    apart = diets.avoid("milk, egg")  # They are not counted with their animals.
    pairs = [(n, food) for n in names for food in by_taxon[n] if diets.food_verdict(food, apart).verdict == "clear"]
    cleared = [(name, food) for name, food in pairs if diets.food_verdict(food, diets.avoid(name)).verdict == "clear"]
    print(f"{len(cleared)} of {len(pairs):,} foods in {len(names)} taxa are clear of the taxon that FoodOn gives them")
    for name, food in cleared:
        print(f"  {name}: {food.name}")


if __name__ == "__main__":
    main()
