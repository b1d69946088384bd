FORMS: tuple[str, ...]
MARKERS: tuple[str, ...]
