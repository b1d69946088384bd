"""What the names in a document mean. No code outside the readers knows any of HTML's tags."""

from typing import NamedTuple

#: The attributes that a table's cell is given. No real attribute has a space in its name.
COLUMN, HEADING = "in column", "under heading"


class Semantics(NamedTuple):
    """The defaults are for a format that fixes no meaning, such as XML."""

    #: A line of text runs through inline elements, and ends at blocks. Others may be either.
    inline: frozenset[str] = frozenset()
    blocks: frozenset[str] = frozenset()
    #: The inline elements that stress a part of a text, and those that name the text after them.
    emphasis: frozenset[str] = frozenset()
    captions: frozenset[str] = frozenset()
    #: The elements that end a line even if they are empty.
    line_breaks: frozenset[str] = frozenset()
    #: Whether its markup only says where texts stand, so that it is words that tell layouts apart.
    is_typeset: bool = False
    #: Those that every document has, whether or not it spells them out.
    implied: frozenset[str] = frozenset()
    #: The parent that a browser gives to rows that lack it, and other parsers do not.
    row_group: str | None = None
    #: The most important one comes first.
    headings: tuple[str, ...] = ()
    title: str | None = None
    #: The elements whose texts are not shown among the others.
    unshown: frozenset[str] = frozenset()
    link: str | None = None
    #: Its children stand for data, and not for markup.
    script: str | None = None
    #: The tag and attribute in which a document sums itself up.
    summary: tuple[str, str] | None = None
    #: The attributes that say what an element is, and those of them that say what it holds.
    naming_attributes: frozenset[str] = frozenset()
    property_attributes: frozenset[str] = frozenset()
    #: Those whose values say nothing of what an element is.
    content_attributes: frozenset[str] = frozenset()
    #: Those that hold no value for a record.
    styling_attributes: frozenset[str] = frozenset()


def _names(text: str, *others: str) -> frozenset[str]:
    return frozenset([*text.split(), *others])


HTML = Semantics(
    inline=_names(
        """a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q ruby s
        samp small span strong sub sup time tt u var"""
    ),
    blocks=_names(
        """address article aside blockquote body button caption center dd details dialog div dl dt
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav
        ol option p pre section summary table tbody td tfoot th thead title tr ul"""
    ),
    emphasis=_names("b code em i ins mark strong u"),
    captions=_names("dt th"),
    line_breaks=_names("br div hr p"),
    implied=_names("body head html"),
    row_group="tbody",
    headings=("h1", "h2", "h3", "h4", "h5", "h6"),
    title="title",
    unshown=_names("option title"),
    link="a",
    script="script",
    summary=("meta", "content"),
    naming_attributes=_names("class id itemprop name property rel @type", COLUMN, HEADING),
    property_attributes=_names("itemprop name property @type", COLUMN, HEADING),
    content_attributes=_names(
        "alt content d datetime href onclick sizes src srcset style title value"
    ),
    styling_attributes=_names(
        "class d fill height id points sizes srcset style transform viewBox width"
    ),
)
