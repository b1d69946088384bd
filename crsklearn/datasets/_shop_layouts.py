"""The layouts of `make_shop_pages`. Each renders a product among some related ones."""

from collections.abc import Iterable
from html import escape
from typing import Any

Product = dict[str, Any]

_DEPARTMENTS = ["Home", "Kitchen", "Garden", "Office", "Sale"]


def _semantic(product: Product, related: list[Product]) -> str:
    variant = '<li><b>{colour}</b> <span class="stock">{stock} in stock</span>'
    variants = "".join(
        _fill(variant, each) + _fill(" <em>{note}</em>", each) + "</li>"
        for each in product["variants"]
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8">{_fill("<title>{name} | Larkspindle</title>", product)}</head>
<body>
<nav>{_each('<a href="/{0}">{0}</a>', _DEPARTMENTS)}</nav>
<main>
  {_fill('<h1>{name}</h1> <img class="photo" src="{image}" alt="">', product)}
  {_fill('<p class="brand">by {brand}</p>', product)}
  {_fill('<p class="price">Price: ${price:.2f}</p>', product)}
  <ul class="features">{_each("<li>{}</li>", product["features"])}</ul>
  <h2>Colours</h2>
  <ul class="variants">{variants}</ul>
</main>
<aside>
  <h2>You may also like</h2>
  {_cards('<div><img src="{image}"><h3>{name}</h3><p>Price: ${price:.2f}</p></div>', related)}
</aside>
<footer>Free delivery over $50.00</footer>
</body>
</html>
"""


def _tables(product: Product, related: list[Product]) -> str:
    """An old page, with capital tags, bare attributes and elements left open."""
    variants = "".join(
        _fill("<TR><TD>{colour}<TD align=right>{stock}", each) + _fill("<TD><I>{note}</I>", each)
        for each in product["variants"]
    )
    return f"""<HTML><HEAD><TITLE>Thimblewharf Supply</TITLE></HEAD>
<BODY bgcolor=white>
<TABLE width=100%><TR>
<TD id=menu>{_each("<A href=list?in={0}>{0}</A><BR>", _DEPARTMENTS)}
  <P><B>Best sellers</B><BR>{_cards("<A href=item>{name}</A> ${price:.2f}<BR>", related)}
<TD id=item>{_fill('<IMG src="{image}" width=200><FONT size=5>{name}</FONT>', product)}
  <TABLE class=facts>
    {_fill("<TR><TH>Maker:<TD>{brand}", product)}
    <TR><TH>Delivery:<TD>$4.95
    {_fill("<TR><TH>Our price:<TD>${price:.2f}", product)}
  </TABLE>
  <TABLE class=stock><TR><TH>Colour<TH>Available<TH>Remarks{variants}</TABLE>
  <UL>{_each("<LI>{}", product["features"])}</UL>
</TABLE>
<HR>Prices include tax.
</BODY></HTML>
"""


def _utility_classes(product: Product, related: list[Product]) -> str:
    """Nothing but divs and spans, with the price first and the image only in the head."""
    variant = '<div class="chip"><span class="bold">{colour}</span><span>({stock} left)</span>'
    variants = "".join(
        _fill(variant, each) + _fill('<span class="badge">{note}</span>', each) + "</div>"
        for each in product["variants"]
    )
    card = '<div class="card"><div class="lg">{name}</div><div>{price:.2f} USD</div></div>'
    return f"""<!doctype html>
<html><head><title>Quillomart</title>
{_fill('<meta property="og:image" content="{image}">', product)}
<style>.bold {{ font-weight: 600 }}</style><script>window.cart = [];</script></head>
<body><div id="app">
<div class="bar">{_each('<span class="tab">{}</span>', _DEPARTMENTS)}<span>Cart (0)</span></div>
<div class="panel">
  {_fill('<div class="xl bold">{price:.2f} USD</div><div class="xl">{name}</div>', product)}
  {_fill('<div class="muted">{brand}</div>', product)}
  <div class="row">{variants}</div>
  <button>Add to cart</button>
  <div class="list">{_each('<div class="tick">{}</div>', product["features"])}</div>
</div>
<div class="carousel"><div class="muted">Others bought</div>{_cards(card, related)}</div>
</div></body></html>
"""


def _definitions(product: Product, related: list[Product]) -> str:
    variants = "".join(
        _fill("<section><h4>{colour}</h4>", each)
        + _fill("<small>{note}</small>", each)
        + _fill("<p>Stock: {stock}</p></section>", each)
        for each in product["variants"]
    )
    return f"""<!DOCTYPE html>
<title>The Pennyloft catalogue</title>
<header><ol>{_each("<li><a href='#'>{}</a></li>", _DEPARTMENTS)}</ol></header>
<div class="recent">Seen lately: {_cards("<a href='{image}'>{name}</a> ", related)}</div>
<article>
  {_fill('<h2>{name}</h2> <a class="zoom" href="{image}">Enlarge</a>', product)}
  <dl>
    {_fill("<dt>Price</dt><dd>${price:.2f} each</dd>", product)}
    {_fill("<dt>Brand</dt><dd>{brand}</dd>", product)}
    <dt>Details</dt>{_each('<dd class="detail">{}</dd>', product["features"])}
    <dt>Returns</dt><dd>Within 30 days</dd>
  </dl>
  {variants}
</article>
"""


def _fill(template: str, fields: dict[str, Any]) -> str:
    """Fill in a template, or leave it out if a field that it shows is absent."""
    safe = {key: escape(each) if isinstance(each, str) else each for key, each in fields.items()}
    try:
        return template.format_map(safe)
    except KeyError:
        return ""


def _each(template: str, texts: Iterable[str]) -> str:
    return "".join(template.format(escape(text)) for text in texts)


def _cards(template: str, products: list[Product]) -> str:
    return "".join(_fill(template, product) for product in products)


LAYOUTS = [_semantic, _tables, _utility_classes, _definitions]
