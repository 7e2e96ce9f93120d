"""Join the lines that copying from a page has torn apart."""

from collections.abc import Iterable
from dataclasses import replace

from kg.readers import clues, facts, fields
from kg.readers.blocks import Block


def tidied(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks with each amount, remark or value that stands on its own line joined to the line it is of."""
    kept: list[Block] = []
    for block in blocks:
        if block.kind == "bullet" and not block.links:
            block = replace(block, text=fields.BRACKETED.sub(r"\1:", block.text))
        if block.kind == "heading" and kept and block.level > 1 and _is_line(block.text):
            # A line of dashes below an ingredient makes it a heading in Markdown.
            block = replace(block, kind="paragraph", level=0)
        if block.kind != "rule" and not block.photos and not any(map(str.isalnum, block.text.replace("★", "x"))):
            continue
        if kept and (joined := _joined(kept[-1], block)):
            kept[-1] = replace(kept[-1], text=joined, links=kept[-1].links + block.links)
            kept[-1] = replace(kept[-1], kind="paragraph", level=0) if kept[-1].kind == "heading" else kept[-1]
        else:
            kept.append(block)
    return kept


def _is_line(text: str) -> bool:
    return clues.has_unit(text) and text[0].isnumeric() and not text.istitle()


def _joined(above: Block, block: Block) -> str | None:
    if block.kind not in ("paragraph", "bullet") or above.kind in ("rule", "numbered", "hidden") or not block.text:
        return None
    if facts.is_label(above.text) and len(block.text) < 40 and not facts.is_label(block.text):
        fact = f"{above.text.rstrip(': ')}: {block.text}"
        return fact if facts.stated_in(fact) and clues.look(block.text) is not clues.Look.AMOUNT else None
    if above.kind == "heading" or block.kind != "paragraph" or len(above.text) > 200:
        return None
    if above.text and clues.is_only_measure(above.text) and _takes_amount(block.text):
        is_step = above.text.isdigit() and clues.look(block.text) in (clues.Look.ORDER, clues.Look.PROSE)
        return block.text if is_step and not clues.is_unit(block.text) else f"{above.text} {block.text}"
    is_tail = block.text.startswith(",") or (
        block.text in ("to serve", "to taste") and not clues.is_measured(above.text)
    )
    if is_tail and not block.gap:
        return f"{above.text}, {block.text.lstrip(', ')}"
    if not block.gap and clues.is_remark(block.text) and clues.look(above.text) in (clues.Look.AMOUNT, clues.Look.NAME):
        return f"{above.text.rstrip(',')}, {block.text}"
    if clues.is_only_measure(block.text) and not block.gap and _awaits_amount(above):
        return fields.measured(above.text, block.text)
    return None


def _takes_amount(text: str) -> bool:
    return not text[0].isnumeric() and not text.endswith(":") and not clues.section_named(text)


def _awaits_amount(above: Block) -> bool:
    """Return True for an item of a list that is only a name. A bare line may as well end the ingredient before."""
    return above.kind == "bullet" and not clues.is_measured(above.text) and clues.names_food(above.text)
