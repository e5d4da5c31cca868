"""Write the pages of this folder from the docstrings of the public names: `python docs/api/build.py`."""

import importlib
import re
import textwrap
from pathlib import Path

import griffe

FOLDER = Path(__file__).resolve().parent
MODULES = [
    *["align", "annotation", "batch", "dataio", "decode", "emissions", "encoder", "errors", "fsa", "fsa.search"],
    *["g2p", "graphs", "lm", "losses", "models", "report", "text", "train", "transcribe", "convert", "clips"],
]
HEADS = {"parameters": "`{name}`", "attributes": "Attribute `{name}`", "raises": "Raises `{annotation}`"}
NOTICE = "<!-- Built from the docstrings by docs/api/build.py. Edit those, and run it again. -->"


def load():
    return griffe.load("phonograph", search_paths=[FOLDER.parents[1] / "src"])


def public_names(module):
    """Return what a package exports, or what a single module defines."""
    names = getattr(importlib.import_module(module.path), "__all__", None)
    if names is None:
        names = [name for name, member in module.members.items() if not member.is_alias and member.is_class]
    targets = {name: module[name].final_target if module[name].is_alias else module[name] for name in names}
    return {name: targets[name] for name in sorted(names, key=str.lower) if not is_package(targets[name])}


def is_package(member):
    return member.is_module and member.is_init_module


def public_members(cls, listed):
    """Return the methods and properties, with those of the bases that have no entry of their own."""
    members = {}
    for owner in [cls, *(base for base in cls.mro() if base not in listed.values())]:
        members |= {name: member for name, member in owner.members.items() if name not in members}
    return {
        name: member
        for name, member in members.items()
        if not name.startswith("_") and (member.is_function or "property" in member.labels)
    }


def docstring(member):
    """An override without a docstring has that of its base."""
    bases = member.parent.mro() if member.parent.is_class else []
    versions = [member, *(base.members[member.name] for base in bases if member.name in base.members)]
    return next((version.docstring.value for version in versions if version.docstring), "")


def undocumented(package):
    for module in MODULES:
        listed = public_names(package[module])
        for member in listed.values():
            own = [member, *(public_members(member, listed).values() if member.is_class else ())]
            yield from (each.path for each in own if not docstring(each) and "module-attribute" not in each.labels)


def signature(name, member, width=float("inf")):
    if member.is_attribute:
        value = textwrap.shorten(str(member.value), 80, placeholder=" ...")
        return f"{name}: {member.annotation}" if "property" in member.labels else f"{name} = {value}"
    parts, returns = list(parameters(member)), getattr(member, "returns", None)
    if any(str(decorator.value) == "operation" for decorator in member.decorators):
        parts, returns = ["fsa: Fsa | FsaVec", *parts[1:], *["*"] * ("*" not in parts), "ret_arc_map=False"], None
    tail = f" -> {returns}" if returns not in (None, "None") else ""
    line = f"{name}({', '.join(parts)}){tail}"
    return line if len(line) <= width else f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){tail}"


def parameters(member):
    if member.is_class and "NamedTuple" in map(str, member.bases):
        fields = (field for field in member.attributes.values() if "property" not in field.labels)
        yield from (parameter(field.name, field.annotation, field.value) for field in fields)
    starred = False
    for each in member.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not starred:
            yield "*"
        starred = stars or each.kind.value == "keyword-only"
        if each.name not in ("self", "cls"):
            yield parameter(stars + each.name, each.annotation, None if stars else each.default)


def parameter(name, annotation, default):
    return name + (f": {annotation}" if annotation else "") + (f" = {default}" if default is not None else "")


def describe(member):
    """Yield the paragraphs of a docstring as Markdown."""
    # Griffe would take the second of several names before a colon for a type, unless no plain space parts them.
    text = re.sub(r"(?m)^ +\w+(, \w+)+:", lambda names: names[0].replace(", ", ",\xa0"), docstring(member))
    for section in griffe.Docstring(text).parse("google", warnings=False):
        if section.kind.value == "text":
            yield prose(section.value)
        elif section.kind.value == "examples":
            yield from (
                prose(text) if kind.value == "text" else f"```pycon\n{text}\n```" for kind, text in section.value
            )
        elif section.kind.value == "admonition":
            yield prose(f"{section.title}:\n\n{section.value.description}")
        else:
            head = HEADS.get(section.kind.value, section.kind.value.capitalize())
            yield "\n".join(
                f"- {head.format_map(vars(item))}: {prose(' '.join(item.description.split()))}"
                for item in section.value
            )


def prose(text):
    """Fence the examples, and keep Markdown from reading `<unk>` as a tag."""
    return "\n\n".join(
        f"```pycon\n{textwrap.dedent(block)}\n```"
        if block.lstrip().startswith(">>> ")
        else re.sub(r"(`[^`]*`)|[<*$]", lambda match: match[1] or f"\\{match[0]}", block)
        for block in text.split("\n\n")
    )


def entry(name, member, listed):
    yield f"## {name}"
    if not member.is_module:
        head = "class " * member.is_class + signature(name, member, width=100)
        yield f"`{head}`" if member.is_attribute else f"```py\n{head}\n```"
    yield from describe(member)
    if not member.is_class:
        return
    if bases := [f"[{base.name}](#{base.name.lower()})" for base in member.mro() if base in listed.values()]:
        yield f"It has all that {bases[0]} has."
    if "__init__" in member.members and member["__init__"].docstring:
        yield from describe(member["__init__"])
    for own_name, own in public_members(member, listed).items():
        first, *rest = [*describe(own)] or [""]
        head = signature(f"{name if own.labels & {'classmethod', 'staticmethod'} else ''}.{own_name}", own)
        yield "- " + textwrap.indent("\n\n".join([f"`{head}`\\\n{first}", *rest]), "  ").lstrip()


def pages(package):
    """Return the text of each page by its file's name."""
    texts, rows = {}, []
    for name in MODULES:
        module, listed = package[name], public_names(package[name])
        contents = " · ".join(f"[{each}](#{each.lower()})" for each in listed)
        entries = [part for each, member in listed.items() for part in entry(each, member, listed)]
        texts[f"{name}.md"] = [f"# {module.path}", prose(module.docstring.value), contents, *entries]
        rows.append(f"| [{module.path}]({name}.md) | {prose(module.docstring.lines[0])} |")
    top = [f"[{name}]({member.path.split('.')[1]}.md#{name.lower()})" for name, member in public_names(package).items()]
    table = "\n".join(["| Module | Holds |", "|---|---|", *rows])
    texts["README.md"] = ["# API reference", f"`phonograph` itself has {', '.join(top)}.", table]
    return {name: "\n\n".join([NOTICE, *parts]).replace("\xa0", " ") + "\n" for name, parts in texts.items()}


if __name__ == "__main__":
    for name, text in pages(package := load()).items():
        (FOLDER / name).write_text(text, encoding="utf-8")
    for path in dict.fromkeys(undocumented(package)):
        print(f"No docstring: {path}")
