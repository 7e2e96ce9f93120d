"""Turn Markdown into blocks, with what Obsidian and MkDocs add to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kg.core.recipe import SubRecipe
from kg.readers import change_report, clues, fields, limits, plain_text, table_rows, unread
from kg.readers.blocks import UNRANKED, Block, BlockKind
from kg.readers.clues import Look
from kg.readers.recipe_links import WIKI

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


def tokenize(text: str) -> list[Token]:
    """Return the text as CommonMark tokens, with tables. What is nested too deep is refused, not dropped."""
    _require_shallow(text)
    tokens = _PARSER.parse(text)
    if any(token.level >= _DEEPEST_TOKEN for token in tokens):
        raise limits.too_deep(limits.MARKDOWN_NESTING)
    return tokens


def _require_shallow(text: str) -> None:
    """Refuse plainly deep lists and brackets before the parser, which is slow on them, has seen them."""
    if _DEEP_LINE.search(text) or _DEEP_BRACKETS.search(text):
        raise limits.too_deep(limits.MARKDOWN_NESTING)


def words(token: Token) -> str:
    """Return the text that a token shows, without its markup, with its line breaks."""
    if token.type == "html_block":
        return "" if token.content.lstrip().startswith(_UNSEEN) else fields.without_markup(token.content)
    parts, is_struck = [] if token.type == "inline" else [token.content], False
    for child in token.children or ():
        if child.tag == "s" or (child.type == "html_inline" and re.match(r"</?(?:s|del|strike)>", child.content)):
            is_struck = child.nesting > 0 or child.content[1:2].isalpha()
        elif child.type in ("text", "code_inline"):
            parts.append("" if is_struck else child.content)
        elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            parts.append("\n")
        elif child.content == "<sup>" and "".join(parts[-1:])[-1:].isdigit():
            parts.append(" ")
    return "".join(parts)


def links(inline: Token) -> tuple[SubRecipe, ...]:
    """Return the links of an inline token, each with its words as the name."""
    found, is_open = list[SubRecipe](), False
    for child in inline.children or ():
        if child.type in ("link_open", "link_close"):
            is_open = child.nesting > 0
            found += [SubRecipe(target=unquote(str(child.attrs["href"])))] if is_open else []
        elif is_open and child.type == "text":
            found[-1] = replace(found[-1], name=found[-1].name + child.content)
    return tuple(link for link in found if not _PICTURE.search(link.target))


def unshown(text: str, tokens: Sequence[Token]) -> Iterator[Block]:
    """Yield the lines with words that a viewer would not show: comments, or cells beyond a table's header."""
    shown = unread.words(*map(words, tokens))
    for number, line in enumerate(text.split("\n"), 1):
        if not unread.words(line) <= shown:
            rest = _NOT_SHOWN.sub(" ", line)
            if (unread.words(rest) & unread.words(re.sub(r"[*_~]", "", rest))) - shown:
                yield Block("hidden", fields.squeeze(line).strip("<!-> %"), line=number)


def blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    """Yield the headings, items and paragraphs."""
    lists: list[BlockKind] = []
    rows: list[tuple[int | None, list[str]]] = []
    row_links: dict[int | None, tuple[SubRecipe, ...]] = {}
    quoted = _quoted_notes(tokens)
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else None
        if token.type in ("bullet_list_open", "ordered_list_open"):
            lists.append("bullet" if token.tag == "ul" else "numbered")
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            lists.pop()
        elif token.type == "tr_open":
            rows.append((line, []))
        elif token.type == "inline" and rows:
            rows[-1][1].append(words(token))
            row_links[rows[-1][0]] = row_links.get(rows[-1][0], ()) + links(token)
        elif token.type == "table_close":
            yield from (_linked(block, row_links.get(block.line, ())) for block in table_rows.blocks(rows))
            rows = []
        elif index in quoted and clues.look(words(token)) is not Look.FACT:
            yield Block("quote", fields.squeeze(words(token)), line=line, gap=True)
        elif token.type == "inline":
            found = _inline_blocks(token, tokens[index - 1], tokens[index - 2], lists)
            yield from (_linked(block, links(token)) for block in found)
        elif token.type == "hr":
            yield Block("rule", line=line)
        elif token.content:
            yield from plain_text.blocks(words(token), first_line=(line or 1) + (token.type == "fence"))


def _linked(block: Block, found: tuple[SubRecipe, ...]) -> Block:
    return replace(block, links=tuple(link for link in found if link.name in block.text)) if found else block


def _quoted_notes(tokens: Sequence[Token]) -> set[int]:
    """Return the inline tokens of the quotations that are remarks, and not a recipe or a part of one."""
    found, start, depth = set[int](), 0, 0
    for index, token in enumerate(tokens):
        if token.type == "blockquote_open":
            start, depth = start if depth else index, depth + 1
        elif token.type == "blockquote_close" and not (depth := depth - 1):
            inlines = [n for n in range(start, index) if tokens[n].type == "inline"]
            lines = [line for n in inlines for line in words(tokens[n]).split("\n")]
            is_recipe = any(clues.opens_main_section(line) for line in lines)
            found.update(() if is_recipe or sum(clues.look(line) is Look.AMOUNT for line in lines) > 1 else inlines)
    return found


def _inline_blocks(inline: Token, opener: Token, item: Token, lists: Sequence[BlockKind]) -> Iterator[Block]:
    children = [child for child in inline.children or () if child.type != "text" or child.content.strip(" :")]
    photos = tuple(str(child.attrs["src"]) for child in children if child.type == "image")
    line = inline.map[0] + 1 if inline.map else 1
    written = words(inline)
    text = fields.squeeze(written)
    in_bold = [child.type for child in children] == ["strong_open", "text", "strong_close"] and not text.endswith(".")
    if opener.type == "heading_open" and "\n" in written:  # Dashes below a paragraph are meant as a rule.
        yield from plain_text.blocks(f"{written}\n---", first_line=line)
    elif opener.type == "heading_open":
        yield Block("heading", text, int(opener.tag[1]), line, photos, gap=True)
    elif in_bold and not lists and clues.may_head(text) and "\n" not in written:
        yield Block("heading", text, UNRANKED, line, gap=True)
    elif lists:
        number = int(item.info) if item.type == "list_item_open" and item.info else None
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
