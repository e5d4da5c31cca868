"""Every name of the reference documents exists, and takes their parameters in their order, with their defaults."""

import ast
import inspect
import re
from importlib import import_module

import pytest

from phonograph.cli import main

OURS = {
    "speechbrain.dataio.dataio": "phonograph.dataio",
    "speechbrain.dataio.encoder": "phonograph.encoder",
    "speechbrain.lobes.models.g2p.homograph": "phonograph.losses",
}
CALL = r"(\w+)(?:\((.*)\))?"


@pytest.fixture(scope="module")
def read(shared):
    return lambda name: (shared / name).read_text(encoding="utf-8")


def section(text, title):
    return re.search(rf"^#+ {re.escape(title)}\n(.*?)(?=^##|\Z)", text, re.MULTILINE | re.DOTALL)[1]


def listed_calls(read):
    """Yield the owner, the name and the parameters of each entry in the lists of SpeechBrain's names."""
    for theirs, ours in OURS.items():
        module, entries = import_module(ours), section(read("spec/behaviour.md"), theirs)
        for indent, name, parameters in re.findall(rf"^( *)- [a-z ]*`{CALL}", entries, re.MULTILINE):
            if not indent:
                top = getattr(module, name)
            yield top if indent else module, name, parameters


def differences(function, parameters):
    """Return the parameters that `function` lacks, has elsewhere, or has with another default."""
    theirs = ast.parse(f"def f({parameters}): pass").body[0].args
    ours = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    defaults = dict(zip(reversed(theirs.args), map(ast.literal_eval, reversed(theirs.defaults)), strict=False))
    wrong = []
    for place, argument in enumerate(theirs.args):
        own = ours[place] if place < len(ours) else None
        default = defaults.get(argument, own and own.default)
        # Where the originals share an empty list or dict between calls, ours are empty too, or None.
        if (
            not own
            or own.name != argument.arg
            or not (own.default == default or (default in ([], {}) and not own.default))
        ):
            wrong.append(f"{function.__qualname__}: {argument.arg}")
    return wrong


def test_speechbrains_names_take_its_parameters(read):
    calls = list(listed_calls(read))
    assert len(calls) > 80
    members = [(getattr(owner, name), parameters) for owner, name, parameters in calls]
    wrong = [each for member, parameters in members if parameters for each in differences(member, parameters)]
    # That default is a fault of the original: ours follows `word_separator`.
    assert wrong == ["SubsequenceLoss: word_separator_base"]


def test_the_encoders_constants_have_speechbrains_values(read):
    encoder = import_module("phonograph.encoder")
    constants = re.findall(r"`(\w+) = (.*)`", section(read("spec/behaviour.md"), "speechbrain.dataio.encoder"))
    assert [getattr(encoder.CategoricalEncoder, name) for name, _ in constants] == [
        ast.literal_eval(value) for _, value in constants
    ]
    defaults = [getattr(encoder, f"DEFAULT_{name}") for name in ("UNK", "BOS", "EOS", "BLANK")]
    assert len(constants) == 2 and defaults == ["<unk>", "<bos>", "<eos>", "<blank>"]


def test_the_lists_hold_every_name_in_speechbrains_documents(read):
    documents = "".join(read(f"spec/{name}.txt") for name in ("dataio", "encoder", "homograph"))
    names = set(re.findall(r"^(?:class |classmethod )?(?:speechbrain[\w.]*\.)?(\w+)\(", documents, re.MULTILINE))
    assert len(names) > 60 and names - {name for _, name, _ in listed_calls(read)} == {"tensor"}


def test_snowfalls_names_take_its_parameters(read):
    graphs, losses = import_module("phonograph.graphs"), import_module("phonograph.losses")
    wrong, owner = [], None
    for name, parameters in re.findall(r"`(\w+)\(([^`]*)\)`", section(read("spec/behaviour.md"), "snowfall")):
        if name != "intersect":
            member = getattr(graphs, name, None) or getattr(losses, name, None) or getattr(owner, name)
            owner = member if inspect.isclass(member) else owner
            wrong += differences(member, parameters)
    assert owner is losses.LFMMILoss and wrong == []


def test_each_module_holds_the_names_that_the_interface_gives_it(read):
    rows = re.findall(r"^\| `(phonograph\.\w+)` \| (.*) \|$", read("interfaces.md"), re.MULTILINE)
    wanted = [(module, name) for module, names in rows for name in re.findall(r"`(\w+)[`(]", names)]
    wanted += [
        ("phonograph", name) for name in re.search(r"from phonograph import (.*)", read("interfaces.md"))[1].split(", ")
    ]
    assert len(wanted) > 30 and [pair for pair in wanted if not hasattr(import_module(pair[0]), pair[1])] == []


def test_each_command_has_the_options_of_the_interface(read):
    usages = re.findall(
        r"^phonograph ([\w-]+)(.*(?:\n +.*)*)", section(read("interfaces.md"), "Commands"), re.MULTILINE
    )
    missing = []
    for name, usage in usages:
        options = {option for each in main.get_command(None, name).params for option in each.opts}
        missing += [
            (name, option)
            for option in re.findall(r"(?<![\w-])--?[a-z]+", re.sub("#.*", "", usage))
            if option not in options
        ]
    assert len(usages) == 10 and missing == []
