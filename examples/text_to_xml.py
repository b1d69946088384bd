"""Learn to mark up plain-text recipes as XML, from five examples.

A source is a list of lines. The model learns which line is what, how the lines nest, and which
captions and bullets to leave out.
"""

from lxml import etree

from crsklearn import TreeTransformer

TEXTS = [
    "Flatbread\nServes 4\nYou need\n- flour\n- water\n- salt\nMethod\nKnead well.\nFry in a pan.",
    "Porridge\nServes 1\nYou need\n- oats\n- milk\nMethod\nSimmer until thick.",
    "Mint tea\nYou need\n- mint leaves\nMethod\nBoil some water.\nSteep the leaves.\nStrain.",
    "Pea soup\nServes 6\nYou need\n- peas\n- an onion\n- stock\nMethod\nCook it all.\nBlend.",
    "Baked apples\nYou need\n- apples\n- honey\nMethod\nCore the fruit.\nBake for an hour.",
]
TARGETS = [
    """<recipe><title>Flatbread</title><serves>4</serves>
    <ingredients><item>flour</item><item>water</item><item>salt</item></ingredients>
    <steps><step>Knead well.</step><step>Fry in a pan.</step></steps></recipe>""",
    """<recipe><title>Porridge</title><serves>1</serves>
    <ingredients><item>oats</item><item>milk</item></ingredients>
    <steps><step>Simmer until thick.</step></steps></recipe>""",
    """<recipe><title>Mint tea</title><ingredients><item>mint leaves</item></ingredients>
    <steps><step>Boil some water.</step><step>Steep the leaves.</step><step>Strain.</step></steps>
    </recipe>""",
    """<recipe><title>Pea soup</title><serves>6</serves>
    <ingredients><item>peas</item><item>an onion</item><item>stock</item></ingredients>
    <steps><step>Cook it all.</step><step>Blend.</step></steps></recipe>""",
    """<recipe><title>Baked apples</title>
    <ingredients><item>apples</item><item>honey</item></ingredients>
    <steps><step>Core the fruit.</step><step>Bake for an hour.</step></steps></recipe>""",
]
NEW_TEXT = """\
Rice & beans
Serves 3
You need
- rice
- black beans
- a lime
- cumin
Method
Boil the rice.
Warm the beans with the cumin.
Squeeze the lime over both.
"""

model = TreeTransformer(random_state=0).fit([text.splitlines() for text in TEXTS], TARGETS)
(xml,) = model.predict([NEW_TEXT.splitlines()])

recipe = etree.fromstring(xml)
etree.indent(recipe)
print(etree.tostring(recipe, encoding="unicode"))
