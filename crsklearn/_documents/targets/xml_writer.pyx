"""Writes a tree as XML that is well-formed whatever its texts hold."""

cimport cython
from cpython.unicode cimport PyUnicode_FromObject

# The characters that XML 1.0 cannot hold, even as references.
_FORBIDDEN = [*range(0x9), 0xB, 0xC, *range(0xE, 0x20), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF]
# A parser turns a raw CR into LF, and in an attribute it turns LF and tab into spaces.
cdef dict TEXT_ESCAPES = dict.fromkeys(_FORBIDDEN, "\ufffd") | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
)
cdef dict ATTRIBUTE_ESCAPES = TEXT_ESCAPES | str.maketrans(
    {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
)
cdef dict OUTERMOST_SCOPE = {"": "", "xml": "http://www.w3.org/XML/1998/namespace"}


def write_xml(root, dict prefixes, dict declarations):
    """Return an `Element` as a string, with the namespace habits of an `XmlFormat`."""
    cdef Writer writer = Writer(prefixes, declarations)
    writer.write(root)
    return "".join(writer.parts)


@cython.final
cdef class Writer:
    cdef dict prefixes, declarations
    cdef list parts
    # Maps each prefix to its namespace. It is replaced, never changed, so parents can keep theirs.
    cdef dict scope

    def __cinit__(self, dict prefixes, dict declarations):
        self.prefixes = prefixes
        self.declarations = declarations
        self.parts = []
        self.scope = OUTERMOST_SCOPE

    cdef int write(self, root) except -1:
        # A stack, since nothing bounds the depth of a prediction.
        cdef list ancestors = []
        children = iter((root,))
        while True:
            child = next(children, None)
            if child is None:
                if not ancestors:
                    return 0
                name, children, self.scope = ancestors.pop()
                self.parts.append(f"</{name}>")
            elif isinstance(child, str):
                self.parts.append(escape(child, TEXT_ESCAPES))
            else:
                outer = self.scope
                name = self.start_tag(child.tag, child.attributes)
                if child.children:
                    self.parts.append(">")
                    ancestors.append((name, children, outer))
                    children = iter(child.children)
                else:
                    self.parts.append("/>")
                    self.scope = outer

    cdef str start_tag(self, str tag, dict attributes):
        """Write a start tag up to its closing bracket, enter its scope and return its name."""
        cdef dict outer = self.scope
        if tag in self.declarations:
            self.scope = outer | self.declarations[tag]
        cdef str name = self.qualify_tag(tag)
        cdef list pairs = [(self.qualify_attribute(key), text) for key, text in attributes.items()]
        self.parts.append("<")
        self.parts.append(name)
        if self.scope is not outer:
            self.declare(tag, outer)
        for key, text in pairs:
            self.parts.append(f' {key}="{escape(text, ATTRIBUTE_ESCAPES)}"')
        return name

    cdef int declare(self, str tag, dict outer) except -1:
        # The tag's usual declarations go first, in the order of the examples.
        for prefix, uri in (self.declarations.get(tag, {}) | self.scope).items():
            if outer.get(prefix) != uri:
                key = f"xmlns:{prefix}" if prefix else "xmlns"
                self.parts.append(f' {key}="{escape(uri, ATTRIBUTE_ESCAPES)}"')
        return 0

    cdef str qualify_tag(self, str tag):
        if tag[0] != "{":
            self.bind("", "")
            return tag
        uri, _, local = tag[1:].rpartition("}")
        prefix = "xml" if uri == OUTERMOST_SCOPE["xml"] else self.prefixes.get(tag, "")
        self.bind(prefix, uri)
        return f"{prefix}:{local}" if prefix else local

    cdef str qualify_attribute(self, str name):
        if name[0] != "{":
            return name
        uri, _, local = name[1:].rpartition("}")
        prefix = "xml" if uri == OUTERMOST_SCOPE["xml"] else self.prefixes.get(name) or "ns"
        # The tag or another attribute may rely on what the prefix means now.
        while self.scope.get(prefix, uri) != uri:
            prefix += "_"
        self.bind(prefix, uri)
        return f"{prefix}:{local}"

    cdef int bind(self, str prefix, str uri) except -1:
        if self.scope.get(prefix) != uri:
            self.scope = self.scope | {prefix: uri}
        return 0


cdef str escape(value, dict escapes):
    cdef str text = PyUnicode_FromObject(value)
    cdef Py_UCS4 character
    for character in text:
        if character < 0x20 or character >= 0xD800 or character in '&<>"':
            return text.translate(escapes)
    return text
