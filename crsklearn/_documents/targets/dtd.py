"""Reading from a DTD which children an element may have, how often and in what order."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from crsklearn._documents.input import decode, read_content, too_deep
from crsklearn._documents.source import local_name
from crsklearn._input.ragged import describe_value

_HOST_DOCUMENT = b'<!DOCTYPE schema SYSTEM "schema"><schema/>'


class Declaration(NamedTuple):
    """What a DTD allows in an element. Names are local, since lxml gives no more of them."""

    children: dict[str, bool]
    """Whether each child may repeat."""
    has_text: bool
    ranks: dict[str, int]
    """Children of a lower rank come first. Those of equal rank may interleave."""
    enumerated: frozenset[str]
    """The attributes whose values are listed or fixed."""


def read_dtd(schema: Any) -> dict[str, Declaration]:
    """Return the declarations of a DTD, given as text, bytes, a path or an lxml DTD.

    Each is under its name with its prefix, as in "mml:math".
    """
    place = f"The schema ({schema})" if isinstance(schema, Path) else "The schema"
    if isinstance(schema, str | bytes | Path):
        schema = _parse(decode(read_content(schema, place)), place)
    elif not isinstance(schema, etree.DTD):
        raise TypeError(
            f"schema must be a DTD: its text, bytes, a pathlib.Path or an lxml.etree.DTD. "
            f"Got {describe_value(schema)}."
        )
    elements = [element for element in schema.iterelements() if element.type != "undefined"]
    if not elements:
        raise ValueError(f"{place} declares no element.")
    names = [element.name for element in elements]
    return {_qualified(element): _declaration(element, names) for element in elements}


def by_tag(
    dtd: dict[str, Declaration], tags: Sequence[str], prefixes: dict[str, str]
) -> dict[str, Declaration]:
    """Key the declarations by the targets' tags, whose `prefixes` say which is meant.

    Other elements without a prefix get the namespace of the first tag.
    """
    by_local_name = {name.rpartition(":")[2]: each for name, each in dtd.items()} | dtd
    namespace = tags[0].removesuffix(local_name(tags[0]))
    found = {namespace + name: each for name, each in dtd.items() if ":" not in name}
    for tag in dict.fromkeys(tags):
        name = local_name(tag)
        if declaration := dtd.get(f"{prefixes.get(tag)}:{name}") or by_local_name.get(name):
            found[tag] = declaration
    return found


def write_dtd(dtd: Any) -> str:
    """Spell out all that `read_dtd` takes from an lxml DTD, which cannot be pickled."""
    lines = []
    for element in dtd.iterelements():
        if element.type in ("any", "empty"):
            lines.append(f"<!ELEMENT {_qualified(element)} {element.type.upper()}>")
        elif element.type != "undefined":
            model = _write_particle(element.content, is_whole=True)
            lines.append(f"<!ELEMENT {_qualified(element)} {model}>")
        for each in filter(_is_enumerated, element.iterattributes()):
            kind = f"({'|'.join(each.values())}) #IMPLIED" if each.values() else 'CDATA #FIXED ""'
            lines.append(f"<!ATTLIST {_qualified(element)} {_qualified(each)} {kind}>")
    return "\n".join(lines)


def _write_particle(particle: Any, is_whole: bool = False) -> str:
    occurrence = {"once": "", "opt": "?", "mult": "*", "plus": "+"}[particle.occur]
    if particle.type in ("element", "pcdata"):
        name = particle.name or "#PCDATA"
        return (f"({name})" if is_whole else name) + occurrence
    members = list(map(_write_particle, _members(particle)))
    if particle.type == "seq":
        return f"({','.join(members)}){occurrence}"
    return f"({'|'.join(dict.fromkeys(members))}){occurrence}"  # prefixes may have set two apart


def _qualified(declared: Any) -> str:
    return f"{declared.prefix}:{declared.name}" if declared.prefix else str(declared.name)


def _is_enumerated(attribute: Any) -> bool:
    return attribute.type in ("enumeration", "notation") or attribute.default == "fixed"


class _OnlyTheSchema(etree.Resolver):
    """Answers every request itself, so that libxml2 opens no file and no URL."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.requests: list[str] = []

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        self.requests.append(url)
        content = self.text if len(self.requests) == 1 else ""
        return self.resolve_string(f"{content} ".encode(errors="replace"), context, base_url=None)


def _parse(text: str, place: str) -> Any:
    if text.startswith("<?xml "):
        # The text is decoded already, so whatever encoding it declares no longer holds.
        declaration, _, text = text.partition("?>")
        text = "\n" * declaration.count("\n") + text
    resolver = _OnlyTheSchema(text)
    parser: Any = etree.XMLParser(load_dtd=True, no_network=True, resolve_entities=False)
    parser.resolvers.add(resolver)
    try:
        dtd = etree.fromstring(_HOST_DOCUMENT, parser).getroottree().docinfo.externalDTD
    except etree.XMLSyntaxError:
        dtd = None
    if len(resolver.requests) > 1:
        raise ValueError(
            f"{place} includes {resolver.requests[1]!r}, but external entities are never read. "
            "Paste it in, or load the DTD yourself and pass the lxml.etree.DTD."
        )
    for fault in parser.error_log:
        # The limit depends on the release of libxml2, which stops one level past it.
        if depth := re.search(r"ContentDecl : depth (\d+) too deep", fault.message):
            raise too_deep(f"{place} has a content model that", int(depth[1]) - 1)
        if fault.level_name != "WARNING" or "UNDECLARED_ENTITY" in fault.type_name:
            hint = "" if "<" in text else " A str is the DTD's text: pass a file as a pathlib.Path."
            raise ValueError(
                f"{place} is not a valid DTD: line {fault.line}: {fault.message.strip()}.{hint}"
            )
    if dtd is None:
        raise ValueError(f"{place} is not a valid DTD.")
    return dtd


def _declaration(element: Any, all_names: list[str]) -> Declaration:
    enumerated = frozenset(each.name for each in element.iterattributes() if _is_enumerated(each))
    if element.type == "any":
        ranks = dict.fromkeys(all_names, 0)
        return Declaration(dict.fromkeys(all_names, True), True, ranks, enumerated)
    earlier: dict[str, set[str]] = {}
    counts = _count(element.content, earlier) if element.content is not None else Counter()
    children = {name: count > 1 for name, count in counts.items()}
    return Declaration(children, element.type == "mixed", _ranks(earlier), enumerated)


def _count(particle: Any, earlier: dict[str, set[str]]) -> Counter[str]:
    """Count each name's occurrences, exactly up to one. Note in `earlier` what may precede it."""
    counts: Counter[str] = Counter()
    if particle.type == "element":
        counts[particle.name] = 1
        earlier.setdefault(particle.name, set())
    elif particle.type == "or":
        for member in _members(particle):
            counts |= _count(member, earlier)
    elif particle.type == "seq":
        for member in _members(particle):
            later = _count(member, earlier)
            for name in later:
                earlier[name].update(counts)
            counts += later
    if particle.occur in ("mult", "plus"):
        for name in counts:
            earlier[name].update(counts)
        counts += counts
    return counts


def _members(group: Any) -> list[Any]:
    """List the members of a group, which libxml2 holds as a chain of pairs."""
    members, rest = [group.left], group.right
    while rest.type == group.type and rest.occur == "once":
        members.append(rest.left)
        rest = rest.right
    return [*members, rest]


def _ranks(earlier: dict[str, set[str]]) -> dict[str, int]:
    """Rank names by how many others can only come before them, directly or through others."""
    for between, before_it in earlier.items():
        for names in earlier.values():
            if between in names:
                names |= before_it
    depths = {
        name: sum(name not in earlier[other] for other in names) for name, names in earlier.items()
    }
    levels = sorted(set(depths.values()))
    return {name: levels.index(depth) for name, depth in depths.items()}
