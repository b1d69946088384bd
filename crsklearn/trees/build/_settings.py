"""The numbers that steer building's answers. Those that only cap work stand beside that work."""

from crsklearn._documents.source import DATA

# Tracing values to their leaves

#: A rule that holds for a smaller share of the leaves that it applies to is a coincidence.
LEAST_PRECISION = 0.05
#: A rule that no value uses keeps this count, so that it can come back in a later round.
UNUSED_RULE = 0.1
#: A rule of a single document counts for this much, since it may fit that one alone.
UNCONFIRMED_RULE = 0.5
#: Of equal copies, take the one that is likeliest to look the same on the next page.
KIND_PREFERENCE = {DATA: 0.5, "@": -0.3}
#: What distance weighs between two values of one of several like elements, and elsewhere. The
#: former must be close, or that element cannot be built.
IN_RECORD, ELSEWHERE = 3.0, 0.05
#: Two equal leaves are likelier than one that is used twice. That costs the first of these, and an
#: unused leaf is taken if it scores at most the second less.
SECOND_USE, UNUSED_LEAF = 3.0, 0.7

# Constants, and attributes that are categories

#: The leaf that calls for a constant is at most so many from the values around it.
NEAR = 20
#: A recurring value that is found in the source less often than this is a constant even where it
#: is found, unless it is found in a way that gives more than a few different texts.
LEAST_FOUND, FEW_TEXTS = 0.8, 3
#: A field has constants if this share of its values recur. Numbers often do so by chance.
RECURRING_TEXTS, RECURRING_NUMBERS = 0.5, 0.9
#: In a field whose other values vary, one must recur this often to be more than a coincidence.
OFTEN = 5
#: An attribute is a category if it has few values that mostly recur, unless nearly all are copied.
MOST_CATEGORIES, RECURRING_CATEGORIES, COPIED = 40, 0.75, 0.95

# What the sources are like

#: Shares that allow for a few odd leaves: of those with one width, and of tokens that recur.
SAME_WIDTH, RECURRING_TOKENS = 0.9, 0.8
#: Boilerplate is unused in so many documents. In fewer, a text may have gone unused by chance.
BOILERPLATE_DOCUMENTS = 5
#: Below this share of unused texts, a conversion is taken to keep everything.
FEW_SKIPPED = 0.01

#: A text of more characters is prose, which has any number of parts.
SHORT_TEXT = 30
#: A site has renamed its classes if a page has this share of them in their places, by new names.
RESTORED = 0.5

# Training

#: With fewer values, a fit takes seconds, and skipping the decisions that it wins costs accuracy.
MANY_VALUES = 50_000
#: Dropout moves a decision's lead from epoch to epoch, so that a smaller one may yet be lost.
SAFE_LEAD = 2.5
#: A learner that explores earns 1 for a right value, and pays this times the logarithm of the
#: page's length for a wrong one. At its usual temperature it then takes as many on any page.
WRONG_VALUE = 0.125

# A second look for missing fields

#: Where most texts are skipped, a field that most examples have is easily missed.
MOSTLY_SKIPPED, USUAL_FIELD = 0.5, 0.9
#: A few leaves are tried for each, if skipping them won by less. Training aims for a lead of 1.
N_TRIES, SHORTFALL = 3, 0.5

# Confidence

#: It turns that lead of 1 into a probability of 0.98.
TEMPERATURE = 0.25
#: What remains of a value's confidence where a trait is such as no example of its field has.
PENALTIES = {
    **dict.fromkeys(["path", "neighbours", "parts", "unused"], 0.5),
    **dict.fromkeys(["unit", "numbers", "caption"], 0.4),
    **dict.fromkeys(["characters", "length", "brackets"], 0.85),
    "rivals": 0.7,
    "tags": 1.0,  # where they are known, they only make up for a renamed path
}
#: A value may be only a part if its element has this much more text, for each of its characters.
UNUSED_TEXT = 0.1
#: The doubt that one example leaves, and the power of their number that divides it. A number is
#: often found in more places than the one that it came from.
DOUBT_OF_TEXT, DOUBT_OF_NUMBER, DOUBT_POWER = 0.05, 0.25, 1.5
#: The weights of the `Evidence`, until the examples and their damaged copies pull them away. Few
#: fields and little of the template are no error page's alone, but both together are.
PRIOR = 1.0, 0.8, 3.0, 0.0, 0.0, 3.0, 1.0, 8.0, 0.0
#: A document is unlike the examples below this similarity, unless all its values are this sure.
FAMILIAR = 0.7
#: A text is part of the template if this share of the examples have it, and none takes a value.
IN_TEMPLATE = 0.9
#: Confidences allow for these shares of pages whose classes are renamed, and of values that are
#: missing or stand in another's place.
RENAMED, DAMAGED = 0.2, 0.02
#: The values of a document mostly stand or fall together, so each counts as their number to this.
VALUE_POWER = -0.75
