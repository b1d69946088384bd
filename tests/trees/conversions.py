"""Small made-up conversions. Each draws one source and the exact target that it should give."""

import random
from xml.sax.saxutils import escape, quoteattr

CONVERSIONS = {}
LATIN = "abcdefghijklmnopqrstuvwxyzéøß"
CYRILLIC = "абвгдежзиклмнопрстуфхцчшэюя"
ARABIC = "ابتثجحخدذرزسشصضطظعغفقكلمنهوي"
HAN = "山川田中本木林森火水金土日月星空海風花鳥魚竹米石"


class Draw(random.Random):
    def word(self, letters=LATIN):
        return "".join(self.choices(letters, k=self.randint(3, 8)))

    def words(self, letters=LATIN):
        return " ".join(self.word(letters) for _ in range(self.randint(1, 4)))

    def name(self, letters=LATIN):
        return self.words(letters).title()

    def some(self, make, least=1, most=4):
        return [make() for _ in range(self.randint(least, most))]

    def maybe(self, value):
        return value if self.random() < 0.6 else None


def draw(name, size, seed=0):
    random = Draw(seed)
    sources, targets = zip(*(CONVERSIONS[name](random) for _ in range(size)), strict=True)
    return list(sources), list(targets)


def conversion(function):
    CONVERSIONS[function.__name__] = function
    return function


def page(body, head=""):
    return f"<html><head>{head}</head><body><nav>Home</nav>{body}<p>Contact us</p></body></html>"


def tagged(tag, *texts):
    return "".join(f"<{tag}>{text}</{tag.split()[0]}>" for text in texts if text is not None)


# Part of a leaf


@conversion
def prefix(r):
    name = r.name()
    return page(f"<h2>Author: {name}</h2>"), f"<r><by>{name}</by></r>"


@conversion
def suffix(r):
    name = r.name(CYRILLIC)
    return page("", f"<title>{name} | Книжный мир</title>"), {"название": name}


@conversion
def prefix_and_suffix_without_spaces(r):
    name = r.word(HAN)
    return page(f"<h2>著者は{name}です</h2>"), {"著者": name}


@conversion
def right_to_left(r):
    name, city = r.words(ARABIC), r.word(ARABIC)
    return page(f"<h2>المؤلف: {name}، {city}</h2>"), {"name": name, "city": city}


@conversion
def trailing_punctuation(r):
    title, place = r.name(), r.name()
    ends = r.choices([" /", " :", ".", ""], k=2)
    return (
        f"<rec><t>{title}{ends[0]}</t><pl>{place}{ends[1]}</pl></rec>",
        f"<r><title>{title}</title><place>{place}</place></r>",
    )


@conversion
def fixed_slice(r):
    year, code = r.randint(1900, 2020), "".join(r.choices("abcdefgh", k=3))
    return (
        f"<rec><code>{r.randint(1000, 9999)}{year}x{code}z</code></rec>",
        f"<r><year>{year}</year><lang>{code}</lang></r>",
    )


@conversion
def letters_before_digits(r):
    number = r.randint(1, 10 ** r.randint(2, 6))
    return page(f"<h2>SKU{number}</h2>"), {"sku": str(number)}


@conversion
def optional_prefix(r):
    name = r.name()
    return page(f"<h2>{r.choice(['by ', ''])}{name}</h2>"), {"author": name}


@conversion
def value_within_a_sentence(r):
    name, city = r.name(), r.name()
    return page(f"<h2>Written by {name} in {city} and printed there.</h2>"), {
        "by": name,
        "in": city,
    }


@conversion
def value_that_contains_its_delimiter(r):
    title = r.choice([r.name(), f"{r.name()}: {r.name()}", f"{r.name()} - {r.name()}"])
    return page("", f"<title>Shop: {title} - Books</title>"), {"title": title}


@conversion
def unit_without_a_space(r):
    size = r.randint(1, 999)
    return page(f"<h2>{size}kg</h2>"), f'<r><weight unit="kg">{size}</weight></r>'


@conversion
def word_glued_to_a_prefix(r):
    name = r.word().title()
    return page(f'<div id="user{name}">Profile</div>'), {"user": name}


@conversion
def parts_of_a_date(r):
    day, month, year = f"{r.randint(1, 28):02}", f"{r.randint(1, 12):02}", r.randint(1900, 2020)
    return (
        page(f"<time>{day}.{month}.{year}</time>"),
        f"<date><y>{year}</y><m>{month}</m><d>{day}</d></date>",
    )


# Several values from a leaf, and one from several


@conversion
def leaf_with_three_values(r):
    name, city, year = r.name(), r.name(), r.randint(1900, 2020)
    return page(f"<h2>{name} ({city}, {year})</h2>"), {"name": name, "city": city, "year": year}


@conversion
def leaf_with_a_list(r):
    tags = r.some(r.words)
    return page(f"<h2>{', '.join(tags)}</h2>"), {"tags": tags}


@conversion
def leaf_with_a_captioned_list(r):
    tags = r.some(r.words, most=6)
    return page(f"<h2>Tags: {', '.join(tags)}</h2>"), {"tags": tags}


@conversion
def leaf_with_a_list_without_spaces(r):
    names = r.some(lambda: r.word(HAN))
    return page(f"<h2>{'、'.join(names)}</h2>"), f"<r>{tagged('name', *names)}</r>"


@conversion
def leaf_used_twice(r):
    name = r.name()
    return page(f"<h1>{name}</h1>"), f"<r><title>{name}</title><sort>{name}</sort></r>"


@conversion
def leaf_split_into_a_record(r):
    pairs = r.some(lambda: (r.word().title(), r.word().title()))
    return (
        page(tagged("li", *(f"{last}, {first}" for first, last in pairs))),
        {"people": [{"first": first, "last": last} for first, last in pairs]},
    )


@conversion
def joined_by_a_space(r):
    first, last = r.name(), r.name()
    return page(f"<b>{first}</b><i>{last}</i>"), {"name": f"{first} {last}"}


@conversion
def joined_by_a_separator(r):
    steps = r.some(r.name, least=2)
    return page(tagged("li", *steps)), {"trail": " / ".join(steps)}


@conversion
def joined_across_inline_markup(r):
    a, b, c = r.words(), r.word(), r.words()
    return page(f"<div>{a} <b>{b}</b>, {c}</div>"), {"text": f"{a} {b}, {c}"}


@conversion
def joined_into_a_number(r):
    whole, cents = r.randint(1, 500), r.randint(10, 99)
    return page(f"<b>{whole}</b><sup>{cents}</sup>"), {"price": float(f"{whole}.{cents}")}


@conversion
def joined_into_an_attribute(r):
    first, last, text = r.name(), r.name(), r.words()
    return (
        page(f"<b>{first}</b><i>{last}</i><q>{text}</q>"),
        f'<r><quote by="{first} {last}">{text}</quote></r>',
    )


@conversion
def joined_without_a_space(r):
    family, given = r.word(HAN), r.word(HAN)
    return page(f"<b>{family}</b> <i>{given}</i>"), {"name": family + given}


@conversion
def joined_lines(r):
    lines = r.some(r.words, least=2)
    return page(f"<address>{'<br>'.join(lines)}</address>"), {"address": "\n".join(lines)}


@conversion
def leaf_with_a_bracketed_list(r):
    names = r.some(r.name, most=5)
    return page(f"<h2>Cast ({' and '.join(names)}).</h2>"), f"<r>{tagged('n', *names)}</r>"


@conversion
def leaf_with_a_list_of_numbers(r):
    sizes = r.some(lambda: r.randint(30, 50), most=6)
    return page(f"<h2>Sizes: {' / '.join(map(str, sizes))}</h2>"), {"sizes": sizes}


# Constants and attributes


@conversion
def constant(r):
    name = r.name()
    return page(f"<h1>{name}</h1>"), {"kind": "book", "name": name, "version": 2}


@conversion
def constant_in_each_record(r):
    names = r.some(r.name)
    people = [f"<name>{name}</name><role>author</role>" for name in names]
    return page(tagged("li", *names)), f"<r>{tagged('person', *people)}</r>"


@conversion
def constant_chosen_by_a_code(r):
    name, (code, language) = r.name(), r.choice([("de", "German"), ("fi", "Finnish")])
    return f"<rec><n>{name}</n><l>{code}</l></rec>", {"name": name, "language": language}


@conversion
def categorical_attribute(r):
    items = r.some(lambda: (r.choice(["home", "work"]), r.randint(10**5, 10**7)))
    return (
        page("".join(f"<div class='{kind[0]}'>{number}</div>" for kind, number in items)),
        "<r>" + "".join(f'<tel type="{kind}">{number}</tel>' for kind, number in items) + "</r>",
    )


@conversion
def copied_attribute(r):
    links = r.some(lambda: (f"/{r.word()}?a=1&amp;b={r.word()}", r.words()))
    return (
        page("".join(f'<a href="{url}">{text}</a>' for url, text in links)),
        "<r>" + "".join(f'<link to="{url}">{text}</link>' for url, text in links) + "</r>",
    )


@conversion
def attribute_of_the_root(r):
    key, name = r.randint(1, 10**6), r.name()
    return page(f"<h1>{name}</h1><h2>No. {key}</h2>"), f'<r id="{key}"><name>{name}</name></r>'


@conversion
def elements_of_attributes_only(r):
    points = r.some(lambda: (r.randint(0, 999), r.randint(1000, 1999)))
    return (
        page(f"<table>{tagged('tr', *(tagged('td', *point) for point in points))}</table>"),
        "<r>" + "".join(f'<pt x="{x}" y="{y}"/>' for x, y in points) + "</r>",
    )


@conversion
def attribute_copied_from_a_few_values(r):
    language, text = r.choice(["en", "en", "fr", "de"]), r.words()
    return f'<s><t lang="{language}">{text}</t></s>', f'<r><p xml:lang="{language}">{text}</p></r>'


@conversion
def attribute_after_its_text(r):
    items = r.some(lambda: (r.name(), r.word()))
    return (
        page("".join(f"<div><b>{name}</b><i>{code}</i></div>" for name, code in items)),
        "<r>" + "".join(f'<item code="{code}">{name}</item>' for name, code in items) + "</r>",
    )


@conversion
def values_in_source_attributes(r):
    name, image = r.name(), f"/img/{r.word()}.png"
    head = f'<meta name="robots" content="all"><meta name="author" content="{name}">'
    return page(f'<img src="{image}">', head), {"author": name, "image": image}


@conversion
def part_of_a_source_attribute(r):
    address = f"{r.word()}@{r.word()}.example"
    return page(f'<a href="mailto:{address}">Write</a>'), {"email": address}


# Text and white space


@conversion
def mixed_content(r):
    def sentence():
        gaps = r.choice([(" ", " "), (" (", ") "), (" ", ", "), ("", "")])
        inline = f"<b>{r.words()}</b>{r.choice(['', ' <i>x</i>'])}"
        return f"{r.words()}{gaps[0]}{inline}{gaps[1]}{r.word()}"

    body = tagged("p", *r.some(sentence))
    renamed = body.replace("b>", "strong>").replace("i>", "em>").replace("p>", "para>")
    return f"<html><body>{body}</body></html>", f"<doc>{renamed}</doc>"


@conversion
def spaces_inside_inline_markup(r):
    a, b, c = r.words(), r.words(), r.words()
    inner = r.choice([f"{a}<b> {b}</b> {c}", f"{a} <b>{b} </b>{c}", f"{a} <b>{b}</b> {c}"])
    return f"<html><p>{inner}</p></html>", f"<doc><para>{inner}</para></doc>"


@conversion
def paragraph_of_inline_elements_only(r):
    inner = r.choice([f"{r.words()} ", ""]) + f"<b>{r.words()}</b> <i>{r.words()}</i>"
    return f"<html><p>{inner}</p></html>", f"<doc><para>{inner}</para></doc>"


@conversion
def preformatted(r):
    a, b, code = r.words(), r.words(), f"if {r.word()}:\n    {r.word()}  = 1\n"
    return (
        page(f"<div>\n  {a}\n  {b}\n</div><pre>{code}</pre>"),
        f"<r><para>{a} {b}</para><code>{code}</code></r>",
    )


@conversion
def preformatted_with_markup(r):
    code = f"  {r.word()}\n    <b>{r.word()}</b>\n    <b>{r.word()}</b>  {r.word()}\n"
    return page(f"<pre>{code}</pre>"), f"<r><code>{code}</code></r>"


@conversion
def no_break_spaces(r):
    text = f"{r.words()}\N{NO-BREAK SPACE}: {r.word()}"
    return page(f"<h1>\n  {text}\n</h1>"), {"title": text}


@conversion
def hard_spaces_in_part_of_a_leaf(r):
    name = f"{r.word(HAN)}\N{IDEOGRAPHIC SPACE}{r.word(HAN)}"
    return page(f"<h1>By\N{NO-BREAK SPACE}Dr. {name}</h1>"), {"name": name}


@conversion
def hard_spaces_made_plain(r):
    a, b = r.words(), r.word()
    return page(f"<h1>{a}&nbsp;{b}&nbsp;</h1>"), {"title": f"{a} {b}"}


@conversion
def hard_spaces_around_inline_markup(r):
    before, after = r.choices([" ", "\N{NO-BREAK SPACE}"], k=2)
    inner = f"{r.words()}{before}<b>{r.word()}</b>{after}{r.words()}"
    return f"<html><p>\n  {inner}\n</p></html>", f"<doc><para>{inner}</para></doc>"


@conversion
def markup_characters(r):
    text = f"{r.word()} {r.choice(['<b>', '&amp;', ']]>', '<!--', '&'])} {r.word()}"
    note = f"{r.word()}<'&>{r.word()}"
    return (
        page(f"<h1>{escape(text)}</h1><h2>{escape(note)}</h2>"),
        f"<r><t note={quoteattr(note)}>{escape(text)}</t></r>",
    )


@conversion
def namespaces(r):
    name, url = r.name(), f"/{r.word()}"
    return (
        page(f'<a href="{url}">{name}</a>'),
        '<r xmlns="urn:r" xmlns:dc="urn:dc" xmlns:x="urn:x">'
        f'<dc:title xml:lang="en" x:href="{url}">{name}</dc:title></r>',
    )


@conversion
def one_name_in_two_namespaces(r):
    a, b = r.name(), r.name()
    return (
        f'<src xmlns:p="urn:p" xmlns:q="urn:q"><q:t>{b}</q:t><p:t>{a}</p:t></src>',
        f'<r xmlns:a="urn:a"><a:t>{a}</a:t><t xmlns="urn:b">{b}</t></r>',
    )


@conversion
def empty_elements(r):
    lines = r.some(r.words)
    return (
        f"<html><p>{'<br>'.join(lines)}</p></html>",
        f"<poem><stanza>{'<lb/>'.join(lines)}</stanza></poem>",
    )


@conversion
def empty_element_as_a_flag(r):
    name, is_new = r.name(), r.random() < 0.5
    return (
        page(f"<h1>{name}</h1>" + "<b>New!</b>" * is_new),
        f"<r><name>{name}</name>{'<new/>' * is_new}</r>",
    )


@conversion
def empty_cells(r):
    rows = r.some(lambda: [r.choice([r.word(), r.word(), ""]) for _ in range(3)], least=2)
    table = tagged("tr", *(tagged("td", *row) for row in rows))
    target = tagged("row", *(tagged("c", *row) for row in rows)).replace("<c></c>", "<c/>")
    return page(f"<table>{table}</table>"), f"<r>{target}</r>"


# Structure


@conversion
def records_with_optional_fields(r):
    def record():
        fields = {"name": r.name(), "city": r.maybe(r.name()), "age": r.maybe(r.randint(1, 99))}
        return {key: value for key, value in fields.items() if value is not None}

    records = r.some(record)
    cards = ["".join(tagged(f"span class={k}", v) for k, v in each.items()) for each in records]
    return page(tagged("div", *cards)), {"people": records}


@conversion
def records_whose_first_field_is_optional(r):
    records = r.some(lambda: {"badge": r.maybe(r.word()), "name": r.name()})
    cards = [tagged("i", each["badge"]) + tagged("b", each["name"]) for each in records]
    return page(tagged("div", *cards)), records


@conversion
def captioned_fields_in_any_order(r):
    record = {key: r.maybe(r.name()) for key in ("Verlag", "Ort", "Reihe")}
    rows = [f"<dt>{key}</dt><dd>{value}</dd>" for key, value in record.items() if value]
    r.shuffle(rows)
    return page(f"<dl>{''.join(rows)}</dl>"), record


@conversion
def two_layouts(r):
    name, city = r.name(), r.name()
    body = r.choice([f"<h1>{name}</h1><i>{city}</i>", f"<u>In {city}</u><div><b>{name}</b></div>"])
    return page(body), f"<r><name>{name}</name><city>{city}</city></r>"


@conversion
def reordered_across_groups(r):
    a, b, c, d = (r.name() for _ in range(4))
    return (
        f"<s><one>{a}</one><two>{b}</two><three>{c}</three><four>{d}</four></s>",
        f"<r><x><d>{d}</d><b>{b}</b></x><y><c>{c}</c><a>{a}</a></y></r>",
    )


@conversion
def reordered_within_records(r):
    items = r.some(lambda: (r.name(), r.word(), r.randint(1, 999)))
    source = [
        tagged("c", code) + tagged("q", size) + tagged("n", name) for name, code, size in items
    ]
    target = [
        tagged("n", name) + tagged("q", size) + tagged("c", code) for name, code, size in items
    ]
    return f"<s>{tagged('i', *source)}</s>", f"<r>{tagged('item', *target)}</r>"


@conversion
def grouped_by_kind(r):
    items = r.some(lambda: (r.choice("bi"), r.name()), most=6)
    by_kind = {kind: [name for tag, name in items if tag == kind] for kind in "bi"}
    return page("".join(tagged(*item) for item in items)), by_kind


@conversion
def identical_records(r):
    rows = r.some(lambda: {"item": r.choice(["tea", "jam"]), "n": r.randint(1, 2)}, most=6)
    cells = [tagged("td", row["item"], row["n"]) for row in rows]
    return page(f"<table>{tagged('tr', *cells)}</table>"), rows


@conversion
def value_that_is_also_in_the_furniture(r):
    name, others = r.name(), r.some(r.name)
    links = tagged("a", *r.sample([name, *others], len(others) + 1))
    return page(f"{links}<h1>{name}</h1>"), {"name": name}


@conversion
def sections_from_headings(r):
    sections = r.some(lambda: (r.name(), r.some(r.words)))
    flat = "".join(tagged("h2", title) + tagged("p", *texts) for title, texts in sections)
    nested = [tagged("title", title) + tagged("para", *texts) for title, texts in sections]
    return f"<html>{flat}</html>", f"<doc>{tagged('sec', *nested)}</doc>"


@conversion
def nested_lists(r):
    def items(depth):
        def item():
            return r.word() + (items(depth + 1) if depth < 2 and r.random() < 0.4 else "")

        return tagged("ul", tagged("li", *r.some(item, most=3)))

    source = items(0)
    return source, source.replace("ul>", "list>").replace("li>", "item>")


@conversion
def several_roots(r):
    name, (tag, root) = r.name(), r.choice([("h1", "book"), ("h2", "film")])
    return page(tagged(tag, name)), f"<{root}><title>{name}</title></{root}>"


@conversion
def text_in_the_root(r):
    name = r.name()
    return page(f"<h1>{name}</h1>"), f"<title>{name}</title>"


@conversion
def segments(r):
    names, title, year = r.some(r.name), r.words(), r.randint(1900, 2020)
    return (
        [*(f"{name}," for name in names), f"“{title}”", f"({year})"],
        f"<ref>{tagged('by', *names)}<title>{title}</title><year>{year}</year></ref>",
    )


@conversion
def words_as_segments(r):
    name, title = r.name(), r.words()
    return [*name.split(), ":", *title.split()], {"name": name, "title": title}


# JSON


@conversion
def numbers(r):
    price, count = r.randint(100, 10 ** r.randint(3, 7)) / 100, r.randint(-50, 50)
    body = f"<h1>Price: ${price:,.2f}</h1><h2>{count} left</h2>"
    return page(body), {"price": price, "count": count}


@conversion
def numbers_with_a_decimal_comma(r):
    price = r.randint(100, 10 ** r.randint(3, 7)) / 100
    text = f"{price:,.2f}".replace(",", "\N{NARROW NO-BREAK SPACE}").replace(".", ",")
    return page(f"<h1>{text} €</h1>"), {"prix": price}


@conversion
def numbers_in_other_digits(r):
    count = r.randint(1, 9999)
    digits = str(count).translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"))
    return page(f"<h1>{digits} صفحة</h1>"), {"pages": count}


@conversion
def numbers_with_a_minus_sign(r):
    degrees = r.randint(-400, 400) / 10
    return page(f"<h1>{degrees} °C</h1>".replace("-", "\N{MINUS SIGN}")), {"degrees": degrees}


@conversion
def numbers_in_lakhs(r):
    lakhs, thousands, rest = r.randint(1, 99), r.randint(10, 99), r.randint(100, 999)
    return page(f"<h1>₹{lakhs},{thousands},{rest}</h1>"), {
        "price": int(f"{lakhs}{thousands}{rest}")
    }


@conversion
def booleans(r):
    name, in_stock = r.name(), r.random() < 0.5
    body = f"<h1>{name}</h1><b>{'In stock' if in_stock else 'Sold out'}</b>"
    return page(body), {"name": name, "in_stock": in_stock}


@conversion
def boolean_by_presence(r):
    items = r.some(lambda: {"name": r.name(), "sale": r.random() < 0.5})
    cards = [tagged("b", item["name"]) + "<i>Sale</i>" * item["sale"] for item in items]
    return page(tagged("div", *cards)), items


@conversion
def boolean_by_presence_among_noise(r):
    name, by, sale = r.name(), r.name(), r.random() < 0.5
    banner, advert = (tagged(tag, r.maybe("Save 20%")) for tag in ("header", "aside"))
    body = f"{banner}<h1>{name}</h1>{'<i>Sale</i>' * sale}<h2>By <a>{by}</a></h2>{advert}"
    return page(body), {"name": name, "by": by, "sale": sale}


@conversion
def boolean_by_presence_at_the_end(r):
    name, sale = r.name(), r.random() < 0.5
    body = f"{tagged('header', r.maybe('Save 20%'))}<h1>{name}</h1>{'<i>Sale</i>' * sale}"
    return body, {"name": name, "sale": sale}


@conversion
def lists_of_any_length(r):
    name, tags = r.name(), r.some(r.word, least=0, most=3)
    return page(f"<h1>{name}</h1>{tagged('li', *tags)}"), {"item": {"name": name, "tags": tags}}


@conversion
def lists_of_lists(r):
    rows = r.some(lambda: r.some(lambda: r.randint(0, 9)))
    return page(f"<table>{tagged('tr', *(tagged('td', *row) for row in rows))}</table>"), rows


@conversion
def awkward_keys(r):
    a, b, c = r.name(), r.name(), r.name()
    return page(f"<h1>{a}</h1><h2>{b}</h2><h3>{c}</h3>"), {"@id": a, "": b, "{a} b": c}
