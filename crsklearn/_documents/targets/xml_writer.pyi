from crsklearn._documents.targets.element import Element

def write_xml(
    root: Element, prefixes: dict[str, str], declarations: dict[str, dict[str, str]]
) -> str: ...
