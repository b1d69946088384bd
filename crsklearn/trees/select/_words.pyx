# cython: boundscheck=False
"""The words of texts, tags and attributes, which sites share where their markup differs."""

from crsklearn._documents.readers.tables import COLUMN, HEADING

cdef enum:
    LONGEST_SCANNED = 200  # characters of a text

cdef frozenset NAMING = frozenset({"itemprop", "name", "property", "@type", COLUMN, HEADING})


cdef tuple marks_of_tag(str tag):
    """A key of a script's data may have several words."""
    cdef list words = words_of(tag, MOST_MARKS, False)
    return (f"<{tag}>", *words) if len(words) > 1 else (f"<{tag}>",)


cdef tuple read_attribute(str key, str value):
    """Return what it adds to its element's name, and the words that say what the element is."""
    cdef list words = words_of(value, MOST_MARKS, False)
    if key == "class":
        first = "-".join(words_of(value.lstrip().partition(" ")[0], MOST_MARKS, False))
        return "." + first, tuple(dict.fromkeys(words))
    if key in NAMING:
        return f"[{value[:LONGEST_ATOM]}]", (f"{key}={value[:LONGEST_ATOM]}", *words)
    if key == "id":
        return "", (f"id={value[:LONGEST_ATOM]}", *words)
    return "", (key,) if not value else tuple(words) if len(value) <= LONGEST_ATOM else ()


cdef list words_of(str text, Py_ssize_t most, bint with_numbers=True):
    """List the first words in lower case. camelCase is two, and every number is "9"."""
    cdef list words = []
    cdef Py_ssize_t at = 0, start, size = min(len(text), LONGEST_SCANNED)
    cdef Py_UCS4 character
    cdef bint has_upper, is_lower
    while at < size and len(words) < most:
        start, character = at, text[at]
        at += 1
        if character.isdigit():
            while at < size and text[at].isdigit():
                at += 1
            if with_numbers:
                words.append("9")
        elif character.isalpha():
            has_upper = character.isupper()
            is_lower = not has_upper
            while at < size and (character := text[at]).isalpha():
                if character.isupper():
                    if is_lower:
                        break
                    has_upper = True
                else:
                    is_lower = True
                at += 1
            words.append(text[start:at].lower() if has_upper else text[start:at])
    return words
