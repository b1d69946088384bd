"""Invented job adverts on invented sites. Each site draws its own markup and classes."""

import json
from random import Random

_ROLES = ["Baker", "Welder", "Nurse", "Pilot", "Tailor", "Surveyor", "Glazier", "Editor"]
_LEVELS = ["Senior", "Junior", "Lead", "Trainee", "Night", "Relief"]
_FIRMS = ["Mossvane", "Tarnlow", "Orrowfield", "Fennelgate", "Brindlewick", "Quillomart"]
_VERBS = ["Plan", "Check", "Repair", "Order", "Clean", "Record", "Deliver", "Measure"]
_THINGS = ["the stock", "all tools", "each van", "the ovens", "new parts", "the books", "our maps"]
_WHEN = ["every day", "on request", "with care", "before noon", "each week", "at night"]


def advert(r):
    """Each duty has a verb and the rest, which some sites set in different elements."""
    return {
        "title": f"{r.choice(_LEVELS)} {r.choice(_ROLES)} {r.randrange(100, 999)}",
        "firm": f"{r.choice(_FIRMS)} & {r.choice(_FIRMS)} Ltd",
        "minutes": r.randrange(5, 9) * 60 + r.randrange(11, 59),
        "duties": [
            f"{verb} {r.choice(_THINGS)} {r.choice(_WHEN)}."
            for verb in r.sample(_VERBS, r.randrange(3, 7))
        ],
    }


def render(site, job, r, *, twice=False, extra=""):
    """`twice` gives the duties again for small screens."""
    s = Random(site)

    def element(tags, word, content):
        tag, own = s.choice(tags), "".join(s.choices("bcdfgklmnprstvz", k=5))
        return f'<{tag} class="{own}-{word} {own}">{content}</{tag}>'

    def items(word, texts, is_bold=False):
        outer, inner = s.choice([("ul", "li"), ("ol", "li"), ("div", "p")])
        lines = (f"<b>{t.replace(' ', '</b> ', 1)}" if is_bold else t for t in texts)
        return element([outer], word, "".join(f"<{inner}>{line}</{inner}>" for line in lines))

    hours, minutes = divmod(job.get("minutes", 0), 60)
    shift = s.choice(["{} hr {} min", "<b>{}</b> hours <b>{}</b> minutes"]).format(hours, minutes)
    by = s.choice(["<i>Employer:</i> {}", "<i>Employer:</i> <a href=/f>{}</a>"])
    duties = items(s.choice(["duties", "tasks"]), job["duties"], s.random() < 0.5)
    other = advert(r)
    parts = [
        element(["p", "div"], "company", by.format(job["firm"])) if "firm" in job else "",
        element(["p", "div"], "shift", f"<i>Shift:</i> {shift}") if "minutes" in job else "",
        f"<h2>Your duties</h2>{duties}{duties * twice}",
        "<h2>We offer</h2>" + items("perks", ["Free lunch", "A bicycle", "Thirty days off"]),
        element(["p"], "posted", f"Posted {r.randrange(2, 9)} hours ago"),
        extra,
    ]
    s.shuffle(parts)
    data = json.dumps({"@type": "Advert", "name": job["title"], "tasks": job["duties"]})
    script = f"<script type=application/ld+json>{data}</script>" * (s.random() < 0.4)
    menu = items("menu", [f"<a href=/{each}>{each}</a>" for each in s.sample(_ROLES, 4)])
    related = f"<h3><a href=/j>{other['title']}</a></h3><p>{other['firm']}<p>{other['duties'][0]}"
    main = element(["h1", "h1", "h2"], "title", job["title"]) + "".join(parts)
    return (
        f"<html lang=en><title>{job['title']} | Site {site}</title>{script}<body>{menu}"
        + element(["main", "div", "article"], "content", main)
        + element(["aside", "div"], "related", related)
    )


def adverts(sites, n_pages=1, **options):
    r = Random(str(sites))
    jobs = [(site, advert(r)) for site in sites for _ in range(n_pages)]
    return [render(site, job, r, **options) for site, job in jobs], [job for _, job in jobs]
