from crsklearn.trees.values._element import Element

def write_xml(
    root: Element, prefixes: dict[str, str], declarations: dict[str, dict[str, str]]
) -> str: ...
