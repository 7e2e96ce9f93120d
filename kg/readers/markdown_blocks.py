"""Turn Markdown into blocks, with what Obsidian and MkDocs add to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from kg.core import SubRecipe
from kg.readers import change_report, clues, fields, limits, plain_text, table_rows, unread
from kg.readers.blocks import UNRANKED, Block, BlockKind
from kg.readers.clues import Look
from kg.readers.recipe_links import WIKI

LISTS = ("bullet_list", "ordered_list")
_DEEPEST_TOKEN = 2 * limits.MARKDOWN_NESTING + 2
_PARSER = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_TOKEN + 2}).enable(["table", "strikethrough"])
_DEEP_LINE = re.compile(r"^[ \t>]{200}[ \t>]*+(?:[-*+]|\d{1,9}[.)]) ", re.M)
_DEEP_BRACKETS = re.compile(rf"(?:\[[^\[\]]*+){{{limits.MARKDOWN_NESTING + 1}}}")
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\\\n]{1,200})(?:\\?\|([^\[\]\n]{0,200}))?\]\]")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|heic|svg|mp4|mov)$", re.I)
_ATTRIBUTES = re.compile(
    r"\{:? ?(?:[#.][\w-]{1,60} ?|[\w-]{1,30}=\S{1,60}? ?){1,6}\}|:(?:material|fontawesome|octicons)-[\w-]+:"
)
_CALLOUT = re.compile(r"^( {0,12}(?:> ?){1,9})\[!(\w{1,20})\][+-]? ?(.*)", re.M)
_ADMONITION = re.compile(
    r'^( {0,12})(?:!!!|\?\?\?\+?|:::) ?(\w{1,20})(?: "?([^"\n]*)"?)?[ \t]*$((?:(?:\n[ \t]*+$)*+\n\1 {4}.*)*+)', re.M
)
_TAB = re.compile(r'^=== "(.*)"', re.M)
_UNSEEN = ("<!--", "<script", "<style")
_NOT_SHOWN = re.compile(
    r"!\[[^\[\]]{0,500}(?=\])|\]\([^\s()]{0,2000}|\]\[[^\[\]]{0,99}\]|^\s{0,9}\[[^\[\]]{1,99}\]: \S+"
    r"|</?\w[^<>]{0,2000}>|&#?\w{1,30};|^\W{0,9}(?:```|~~~)\w*$",
    re.I,
)


def expanded(text: str) -> str:
    """Return the text with wikilinks, callouts and attributes as plain Markdown, on the same lines."""
    _require_shallow(text)
    limits.check_text(text)
    text = _TAB.sub(r"###### \1", _WIKILINK.sub(_as_link, _ATTRIBUTES.sub("", text)))
    return change_report.removed(_CALLOUT.sub(_as_label, _ADMONITION.sub(_as_callout, text)))


def _as_callout(admonition: re.Match[str]) -> str:
    indent, kind, title, body = admonition.groups()
    quoted = "".join(f"\n{indent}> {line[len(indent) + 4 :]}" for line in body.split("\n")[1:])
    return f"{indent}> [!{kind}] {title or ''}{quoted}"


def _as_link(found: re.Match[str]) -> str:
    target = found[2].strip()
    if _PICTURE.search(target):
        return f"![]({quote(target)})"
    name = found[3] or target.replace("#", "/").rstrip("/").rpartition("/")[2].removesuffix(".md")
    return f"[{name}]({WIKI}{quote(target)})"


def _as_label(callout: re.Match[str]) -> str:
    marks, kind, title = callout.groups()
    named = next((text for text in (title, kind) if clues.opens_main_section(text)), None)
    return f"{marks}###### {title if title and named is kind else ''} {named}" if named else f"{marks}{title}"


def parse(text: str) -> list[Node]:
    """Return the outermost nodes of CommonMark with tables. What is nested too deep is refused, not dropped."""
    _require_shallow(text)
    tokens = _PARSER.parse(text)
    if any(one.level >= _DEEPEST_TOKEN for token in tokens for one in (token, *(token.children or ()))):
        raise limits.too_deep(limits.MARKDOWN_NESTING)
    return Node(tokens).children


def _require_shallow(text: str) -> None:
    """Refuse plainly deep lists and brackets before the parser, which is slow on them, has seen them."""
    if _DEEP_LINE.search(text) or _DEEP_BRACKETS.search(text):
        raise limits.too_deep(limits.MARKDOWN_NESTING)


def words(node: Node) -> str:
    """Return the text that a node shows, without its markup, with its line breaks."""
    if node.type == "html_block":
        return "" if node.content.lstrip().startswith(_UNSEEN) else fields.without_markup(node.content)
    if node.block and node.type != "inline":
        return "\n".join(map(words, node.children)) if node.children else node.content
    parts, is_struck = list[str](), False
    for child in node.children:
        tag = child.content if child.type == "html_inline" else ""
        if re.match(r"</?(?:s|del|strike)>", tag):
            is_struck = tag[1] != "/"
        elif child.type in ("softbreak", "hardbreak") or tag.startswith("<br"):
            parts.append("\n")
        elif tag == "<sup>" and "".join(parts[-1:])[-1:].isdigit():
            parts.append(" ")
        elif not (tag or is_struck or child.type in ("s", "image")):
            parts.append(words(child) or child.content)
    return "".join(parts)


def links(node: Node) -> tuple[SubRecipe, ...]:
    """Return the links within a node, each with its words as the name."""
    targets = ((unquote(str(one.attrs["href"])), one) for one in node.walk() if one.type == "link")
    return tuple(SubRecipe(target=target, name=words(one)) for target, one in targets if not _PICTURE.search(target))


def unshown(text: str, nodes: list[Node]) -> Iterator[Block]:
    """Yield the lines with words that a viewer would not show: comments, or cells beyond a table's header."""
    shown = unread.words(*map(words, nodes))
    for number, line in enumerate(text.split("\n"), 1):
        if not unread.words(line) <= shown:
            rest = _NOT_SHOWN.sub(" ", line)
            if (unread.words(rest) & unread.words(re.sub(r"[*_~]", "", rest))) - shown:
                yield Block("hidden", fields.squeeze(line).strip("<!-> %"), line=number)


def blocks(nodes: Iterable[Node], lists: tuple[BlockKind, ...] = (), is_remark: bool | None = None) -> Iterator[Block]:
    """Yield the headings, items and paragraphs. The nodes stand within `lists`, and perhaps within a quotation."""
    for node in nodes:
        if node.type in LISTS:
            yield from blocks(node.children, lists, is_remark)
        elif node.type == "list_item":
            yield from blocks(node.children, (*lists, "numbered" if node.info else "bullet"), is_remark)
        elif node.type == "blockquote":
            yield from blocks(node.children, lists, _is_remark(node) if is_remark is None else is_remark)
        elif node.type == "table":
            rows = {_line(row): row for part in node.children for row in part.children}
            found = table_rows.blocks((line, list(map(words, row.children))) for line, row in rows.items())
            yield from (_linked(block, links(rows[block.line]) if block.line in rows else ()) for block in found)
        elif node.type == "hr":
            yield Block("rule", line=_line(node))
        elif not node.children:
            yield from plain_text.blocks(words(node), first_line=_line(node) + (node.type == "fence"))
        elif is_remark and clues.look(words(node)) is not Look.FACT:
            yield Block("quote", fields.squeeze(words(node)), line=_line(node), gap=True)
        else:
            its_links = links(node)
            yield from (_linked(block, its_links) for block in _text_blocks(node, lists))


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


def _linked(block: Block, found: tuple[SubRecipe, ...]) -> Block:
    return replace(block, links=tuple(link for link in found if link.name in block.text)) if found else block


def _is_remark(quotation: Node) -> bool:
    """Return False for a quotation that is a recipe, or a part of one."""
    lines = words(quotation).split("\n")
    return not any(map(clues.opens_main_section, lines)) and sum(clues.look(line) is Look.AMOUNT for line in lines) < 2


def _text_blocks(node: Node, lists: tuple[BlockKind, ...]) -> Iterator[Block]:
    """Yield the blocks of a heading or a paragraph."""
    parts = [one for one in node[0].walk(include_self=False) if one.type != "text" or one.content.strip(" :")]
    photos = tuple(str(one.attrs["src"]) for one in parts if one.type == "image")
    line, text = _line(node), fields.squeeze(written := words(node))
    in_bold = [one.type for one in parts] == ["strong", "text"] and not text.endswith(".")
    if node.type == "heading" and "\n" in written:  # Dashes below a paragraph are meant as a rule.
        yield from plain_text.blocks(f"{written}\n---", first_line=line)
    elif node.type == "heading":
        yield Block("heading", text, int(node.tag[1]), line, photos, gap=True)
    elif in_bold and not lists and clues.may_head(text) and "\n" not in written:
        yield Block("heading", text, UNRANKED, line, gap=True)
    elif lists and (item := node.parent):
        number = int(item.info) if item.info and item[0] is node else None
        yield from _item_blocks(written, Block(lists[-1], "", len(lists), line, photos, number=number), in_bold)
    else:
        yield from plain_text.blocks(written, wrapped=True, first_line=line)
        if photos:
            yield Block("paragraph", line=line, photos=photos)


def _item_blocks(written: str, item: Block, in_bold: bool) -> Iterator[Block]:
    """A label or an ingredient right below a list item, with no blank line between, is no part of that item."""
    lines = written.split("\n")
    ends = (index for index in range(1, len(lines)) if _stands_alone(lines[index], lines[index - 1], item))
    end = next(ends, len(lines))
    text = fields.without_bullet(f"- {fields.squeeze(' '.join(lines[:end]))}")
    is_heading = clues.opens_main_section(text) and (in_bold or " " not in text or text.endswith(":"))
    yield replace(item, kind="heading", text=text, level=UNRANKED) if is_heading else replace(item, text=text)
    rest = plain_text.blocks("\n".join(lines[end:]), wrapped=True, first_line=(item.line or 1) + end)
    yield from (replace(block, gap=False) for block in rest)


def _stands_alone(line: str, above: str, item: Block) -> bool:
    if clues.section_named(line) and not line[:1].islower():
        return True
    look = clues.look(line)
    is_label = line.endswith(":") and look in (Look.NAME, Look.SHORT) and line[:1].isupper()
    is_other = look is Look.AMOUNT or (look is Look.ORDER and line[0].isupper() and clues.look(above) in clues.LISTED)
    is_line = is_other and item.kind == "bullet" and len(above) < 55 and not clues.is_order(above)
    return is_label or is_line or (look in (Look.FACT, Look.NOTE) and not line[:1].islower())
