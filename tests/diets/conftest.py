import pytest

from kg.diets import Diets
from kg.foods.foodon import FoodOn
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.vocabulary import OBO, PREFIXES

# id: (label, parent, what it derives from). Ids from FOODON_9 are made up.
CLASSES = {
    "FOODON_00001002": ("food product", None, None),
    "FOODON_00001256": ("dairy food product", "FOODON_00001002", None),
    "FOODON_00001141": ("wheat food product", "FOODON_00001002", None),
    "FOODON_90000001": ("snorvel", "FOODON_00001256", None),
    "FOODON_90000002": ("snorvel bake", "FOODON_00001002", "FOODON_90000001"),
    "FOODON_90000003": ("quibble", "FOODON_00001002", None),
    "FOODON_90000004": ("sour fruit, any", "FOODON_00001002", None),
}
PARENTS_OF_FOODS = {"lemon": "FOODON_90000004", "carrot": "FOODON_00001002", "rice noodle": "FOODON_00001141"}


def owl_class(key, label, parent, source):
    restriction = (
        f'<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="{OBO.iri}RO_0001000"/>'
        f'<owl:someValuesFrom rdf:resource="{OBO.iri}{source}"/></owl:Restriction></rdfs:subClassOf>'
    )
    above = f'<rdfs:subClassOf rdf:resource="{OBO.iri}{parent}"/>'
    body = f"<rdfs:label>{label}</rdfs:label>{above if parent else ''}{restriction if source else ''}"
    return f'<owl:Class rdf:about="{OBO.iri}{key}">{body}</owl:Class>'


@pytest.fixture(scope="session")
def plain_knowledge():
    return Knowledge(load_lexicon())


@pytest.fixture(scope="session")
def tiny_foodon(tmp_path_factory, plain_knowledge):
    classes = dict(CLASSES)
    for name, parent in PARENTS_OF_FOODS.items():
        classes[OBO(plain_knowledge.link(plain_knowledge.foods.food(name)).iri)] = (name, parent, None)
    namespaces = " ".join(f'xmlns:{prefix}="{PREFIXES[prefix]}"' for prefix in ("rdf", "rdfs", "owl"))
    path = tmp_path_factory.mktemp("diets") / "foodon.owl"
    path.write_text(
        f'<?xml version="1.0"?>\n<rdf:RDF {namespaces}><owl:Ontology rdf:about="{OBO.iri}foodon.owl"/>'
        f'<owl:ObjectProperty rdf:about="{OBO.iri}RO_0001000"/>'
        f"{''.join(owl_class(key, *facts) for key, facts in classes.items())}</rdf:RDF>"
    )
    return FoodOn.compile(path)


@pytest.fixture
def verdict_on(plain_knowledge):
    """The verdict on a name, by the bundled lexicon unless other knowledge is given."""

    def verdict(name, avoid, knowledge=plain_knowledge):
        diets = Diets(knowledge)
        return diets.food_verdict(knowledge.foods.food(name), diets.avoid(avoid)).verdict

    return verdict
