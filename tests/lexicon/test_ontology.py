import os
import shutil

import owlready2
import pytest
from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from kg.lexicon.loading import load_lexicon
from kg.resources import bundled
from kg.vocabulary import CG, RDF, RDFS
from tests.samples import quads


def test_all_our_output_fits_the_shapes(cookbook):
    assert cookbook.verify() == []


def test_each_triple_is_in_one_graph_and_none_has_a_blank_node(cookbook):
    triples = [quad.triple for quad in parse("\n".join(quads(cookbook)), RdfFormat.N_QUADS)]
    assert len(triples) == len(set(triples))
    assert not any(isinstance(term, BlankNode) for triple in triples for term in triple)


def test_every_term_of_ours_is_documented(cookbook):
    used = {row["term"] for row in cookbook.query("SELECT DISTINCT ?term { { ?s ?term ?o } UNION { ?s a ?term } }")}
    entries = load_lexicon().entries
    assert [t for t in used if t in CG and not (t in entries and entries[t].value(RDFS.comment))] == []


def reason(triples, tmp_path):
    serialize(triples, file := tmp_path / "all.nt", RdfFormat.N_TRIPLES)
    world = owlready2.World()
    with file.open("rb") as opened:
        world.get_ontology("https://w3id.org/cookgraph/ns").load(fileobj=opened, format="ntriples")
    owlready2.sync_reasoner_hermit(world, debug=0)
    return list(world.inconsistent_classes())


@pytest.mark.skipif(not shutil.which("java") and not os.environ.get("CI"), reason="HermiT needs Java")
def test_hermit_finds_the_vocabulary_and_a_recipe_consistent(cookbook, tmp_path):
    cookbook.export(tmp_path / "omelette.ttl", recipes=["Omelette"])
    files = [*(bundled("ontology") / "vocabulary").glob("*.ttl"), tmp_path / "omelette.ttl"]
    triples = [quad.triple for file in files for quad in parse(path=file)]
    assert reason(triples, tmp_path) == []
    egg_as_action = Triple(NamedNode(cookbook.search("omelette").recipes[0].iri + "/i0"), RDF.type, CG.Action)
    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason([*triples, egg_as_action], tmp_path)
