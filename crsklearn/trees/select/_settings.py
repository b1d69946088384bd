"""The numbers that steer selecting's answers. Those that only cap work stand beside that work."""

#: A field is joined from lines if this share of its values have several.
SEVERAL_LINES = 1 / 3
#: Fewer layouts show too little of what sites share, and of how sure a model is on a new one.
MANY_LAYOUTS = 5

# Candidates

#: If a value is so long, new ones may be in elements that are too long to be candidates otherwise.
LONG_VALUE = 300
#: Runs of lines are candidates if this share of the pages have a value that needs them.
WITH_RUNS = 0.1
#: More like links or attributes are a crowd, such as a menu, in which a single value seldom is.
CROWD = 8
#: So many layouts show whether the values are ever only in crowds.
LAYOUTS_FOR_CROWDS = 30
#: Beyond so many like candidates, as in a huge table, even few examples rule a single value out.
MOST_MEMBERS = 10_000

# Rules

#: A rule must be needed on this share of the pages, and a selector be of use on it.
LEAST_SHARE = 0.015
#: It must also explain this much of a page beyond what chance would.
LEAST_GAIN = 0.5
#: A selector must give this share of a list. One item, such as a summary, shows little.
LEAST_OF_LIST = 1 / 3
#: A field is a choice among constants if most of its values recur, and many are on no page.
RECURRING, UNEXPLAINED = 0.75, 0.25
#: A cue is this many times as common on the pages of its constant as on those of others, and a
#: constant needs one if this share of its pages have one.
CUE_ODDS, CUED = 2, 0.9
#: The share of a field's text that may be given up, to save the time for whole kinds of candidate.
SPARED = 0.03
#: A margin on that, in values, since new ones may need a kind of candidate that no example needed.
SPARE_VALUES = 5

# Which choices are right

#: A candidate resembles values that the page lacks if so many of its pairs of words are theirs.
RESEMBLANCE = 0.6
#: Such a candidate counts for so much of a right one.
NEAR_MISS = 0.7
#: In a long value that the page lacks, this share of the words must be a candidate's.
NEARLY_EQUAL = 0.9
#: A group is right if it is nearly as good as the best, and wrong if it is much worse.
NEARLY, MUCH_WORSE = 0.9, 0.75
#: A set of rows must come closer, since a few more rows are as many wrong records.
NEARLY_ALL_ROWS = 0.97

# The task

#: In this share of training's episodes, a page lacks the features that only its own layout has.
#: Otherwise those would settle every decision, and nothing would be learned for other sites.
SITE_DROPOUT = 0.6
#: Training starts from these weights, since a few sites cannot show what holds on all.
HINT_WEIGHTS = {
    "key_in_caption": 3.3,
    "key_before_colon": 3.2,
    "key_in_markup": 3.2,
    "key_in_text": 1.0,
    "after_colon": 1.0,
    "before_colon": -1.6,
    "links_around": -2.8,
    "distance_from_title": -1.5,
    "hidden": -3.5,
    "without_unit": -7.0,
    "piece": -4.5,
    "several_texts": -3.5,
}
#: The same for `RowHints`.
ROW_HINT_WEIGHTS = 3.0, 2.0, 1.0, 0.5, -5.0
#: So many episodes lack the hints of their site, so that a model also finds values without them.
HINT_DROPOUT = 0.9
#: The share of the other features that training drops, since many say the same.
DROPOUT = 0.3
#: Values score lower on a new site, so "none" must win by this much. The confidence does the rest.
HANDICAP = 3.0
#: A group is scored by so many of its members, so that its size does not decide.
N_SAMPLED = 5
#: A list reaches so many levels above the element that holds its anchor group.
HIGHEST = 6

# Confidence

#: The weights of the evidence, for a field of which nothing is known. Data must pull them away.
PRIOR = 0.5, 0.0, 0.5, 0.0, 0.7
#: Confidences allow for this share of pages that lack a field, even if no example does.
LACKING = 0.03
#: Pages of one layout mostly share their mistakes, so each counts as their number to this power.
LAYOUT_POWER = -0.75
#: The items of a list mostly stand or fall together, so each counts as its length to this power.
ITEM_POWER = -0.25
#: A margin is doubted from a little below the lowest few of the examples, and a fifth of the
#: confidence remains at half of those.
LOW_SHARE, SLACK, DISCOUNT_POWER = 0.1, 0.85, 3
#: The lowest of so many margins is halved.
FEW_MARGINS = 3
#: A page is as likely of the examples' kind as not if its margin is that of their lowest few, and
#: it has this share of their usual support. These are the log odds for each further whole share.
LEAST_SUPPORT, BY_MARGIN, BY_SUPPORT = 0.5, 15.0, 6.0
#: A page of one field may have this much less margin, which that field's confidence has weighed.
SINGLE_FIELD = 0.5

# Confidence on new sites, from examples of few

#: The weights of the evidence, like `PRIOR`.
ON_NEW_SITES = 0.85, 3.0, 0.2, 0.0, 0.5
#: A greater margin says no more.
AMPLE_MARGIN = 3.5
#: A page is as likely of the examples' kind as not if its fields' confidences have this mean.
SUPPORT_ON_NEW_SITES = 0.55
#: The words of this share of the examples tell their kind of page.
IN_VOCABULARY = 0.3
#: Other sites of that kind share more of their words, and pages of other kinds fewer.
SHARED_WORDS = 0.15
#: With so few words in the page or the vocabulary, what they show counts half.
FEW_WORDS = 60
#: As far as words are lacking, this share of the values must stand by a name like their key,
#: or half the share that does in the examples.
NAMED, BY_NAMES = 0.25, 30.0
#: The log odds that a page is of that kind, for each whole share of words and of that mean.
BY_WORDS, BY_VALUES = 55.0, 12.0
